import {
  to       = reconcile_dr_placement_control.shop
  identity = { id = "shop/shop" }
}
