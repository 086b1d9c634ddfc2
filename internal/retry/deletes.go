package retry

import (
	"sync"
	"time"
)

// deleteGrace is how long a blocked attempt waits for Terraform to start the delete that would free it.
const deleteGrace = 3 * time.Second

// Deletes counts the deletes of one run. Terraform starts unrelated deletes and creates in no set order,
// so what blocks one operation may be what another is about to remove.
type Deletes struct {
	mu       sync.Mutex
	underWay int
	lastEnd  time.Time
}

func (d *Deletes) begin() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.underWay++
}

func (d *Deletes) suspend() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.underWay--
}

func (d *Deletes) finish() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.underWay--
	d.lastEnd = time.Now()
}

// mayClear reports whether a delete could still free an attempt that has been blocked since the given time.
func (d *Deletes) mayClear(since time.Time) bool {
	if d == nil {
		return false
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.underWay > 0 || time.Since(since) < deleteGrace || time.Since(d.lastEnd) < deleteGrace
}
