import {
  to       = reconcile_security_group.web
  identity = { id = "3f1c9a52-7b0e-4d6a-9c58-1e2f3a4b5c6d" }
}
