# <namespace>/<name>
terraform import reconcile_dr_placement_control.shop shop/shop
