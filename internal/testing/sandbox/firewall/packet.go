package firewall

import (
	"encoding/binary"
	"fmt"
	"net"
	"net/netip"
	"slices"
)

// The IP protocols whose headers a [Packet] fills in.
const (
	ICMP    = 1
	TCP     = 6
	UDP     = 17
	DCCP    = 33
	ICMPv6  = 58
	SCTP    = 132
	UDPLite = 136
)

// The addresses of the port that the group is on.
var (
	guestIPv4 = netip.MustParseAddr("203.0.113.10")
	guestIPv6 = netip.MustParseAddr("2001:db8:ffff::10")
	guestMAC  = net.HardwareAddr{0xfa, 0x16, 0x3e, 0, 0, 1}
	routerMAC = net.HardwareAddr{0xfa, 0x16, 0x3e, 0, 0, 2}
)

// Packet is the first packet of a connection to or from the port.
type Packet struct {
	Egress bool
	// Remote is the other end, and gives the IP version.
	Remote   netip.Addr
	Protocol uint8
	// Port is the destination, for a protocol that has ports.
	Port uint16
	// Type and Code are for ICMP.
	Type, Code uint8
}

// IsICMP reports whether the packet is ICMP of its own IP version.
func (p Packet) IsICMP() bool {
	if p.Remote.Is4() {
		return p.Protocol == ICMP
	}
	return p.Protocol == ICMPv6
}

// HasPorts reports whether the packet's protocol has ports.
func (p Packet) HasPorts() bool {
	return slices.Contains([]uint8{TCP, UDP, DCCP, SCTP, UDPLite}, p.Protocol)
}

func (p Packet) String() string {
	traffic := fmt.Sprintf("protocol %d", p.Protocol)
	if p.IsICMP() {
		traffic += fmt.Sprintf(" type %d code %d", p.Type, p.Code)
	} else if p.HasPorts() {
		traffic += fmt.Sprintf(" port %d", p.Port)
	}
	if p.Egress {
		return fmt.Sprintf("%s to %s", traffic, p.Remote)
	}
	return fmt.Sprintf("%s from %s", traffic, p.Remote)
}

// Exempt reports whether the driver may decide on the packet before it looks at any rule, as it does for DHCP,
// neighbour discovery and all outgoing ICMPv6.
func (p Packet) Exempt() bool {
	if p.Protocol == ICMPv6 && p.Remote.Is6() {
		return p.Egress || slices.Contains([]uint8{130, 134, 135, 136}, p.Type)
	}
	return p.Protocol == UDP && slices.Contains([]uint16{67, 68, 546, 547}, p.Port)
}

const (
	sourcePort = 40000
	hopLimit   = 64
	// payloadSize holds the header of any protocol here.
	payloadSize = 64
)

// frame is the packet on Ethernet.
func (p Packet) frame() []byte {
	from, to := p.Remote.AsSlice(), guestIPv6.AsSlice()
	if p.Remote.Is4() {
		to = guestIPv4.AsSlice()
	}
	macs := slices.Concat(guestMAC, routerMAC)
	if p.Egress {
		from, to, macs = to, from, slices.Concat(routerMAC, guestMAC)
	}
	payload := p.payload(slices.Concat(from, to, []byte{0, p.Protocol, 0, payloadSize}))
	if p.Remote.Is6() {
		return slices.Concat(macs, []byte{0x86, 0xdd, 0x60, 0, 0, 0, 0, payloadSize, p.Protocol, hopLimit}, from, to, payload)
	}
	header := slices.Concat([]byte{0x45, 0, 0, 20 + payloadSize, 0, 0, 0, 0, hopLimit, p.Protocol, 0, 0}, from, to)
	binary.BigEndian.PutUint16(header[10:], checksum(header))
	return slices.Concat(macs, []byte{0x08, 0x00}, header, payload)
}

// payload is valid TCP, UDP or ICMP, so that connection tracking sees a new connection. Other protocols get only their ports.
func (p Packet) payload(pseudoHeader []byte) []byte {
	payload := make([]byte, payloadSize)
	sum := func(at int, covered []byte) {
		binary.BigEndian.PutUint16(payload[at:], checksum(slices.Concat(covered, payload)))
	}
	if p.HasPorts() {
		binary.BigEndian.PutUint16(payload, sourcePort)
		binary.BigEndian.PutUint16(payload[2:], p.Port)
	}
	switch {
	case p.Protocol == TCP:
		const fiveWords, syn = 0x50, 0x02
		payload[12], payload[13] = fiveWords, syn
		sum(16, pseudoHeader)
	case p.Protocol == UDP:
		payload[5] = payloadSize
		sum(6, pseudoHeader)
	case p.IsICMP():
		payload[0], payload[1] = p.Type, p.Code
		if p.Remote.Is4() {
			pseudoHeader = nil
		}
		sum(2, pseudoHeader)
	}
	return payload
}

// checksum is the Internet checksum of an even number of bytes.
func checksum(data []byte) uint16 {
	var sum uint32
	for word := range slices.Chunk(data, 2) {
		sum += uint32(binary.BigEndian.Uint16(word))
	}
	for sum > 0xffff {
		sum = sum>>16 + sum&0xffff
	}
	return ^uint16(sum)
}
