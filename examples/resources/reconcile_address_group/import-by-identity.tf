import {
  to       = reconcile_address_group.offices
  identity = { id = "3f1c9a52-7b0e-4d6a-9c58-1e2f3a4b5c6d" }
}
