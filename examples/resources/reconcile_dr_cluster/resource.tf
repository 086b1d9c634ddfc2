resource "reconcile_dr_cluster" "paris" {
  name            = "paris"
  s3_profile_name = "paris"
}

# One of a metro pair, which Ramen must be able to fence.
resource "reconcile_dr_cluster" "hall_a" {
  name            = "hall-a"
  s3_profile_name = "hall-a"
  cidrs           = ["192.0.2.0/24"]
  fence           = null # "Fenced" before a failover from it, and "Unfenced" afterwards
}
