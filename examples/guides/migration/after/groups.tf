module "groups" {
  source     = "./groups"
  on_destroy = var.on_destroy
}
