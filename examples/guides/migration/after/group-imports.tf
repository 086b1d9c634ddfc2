# One import takes all of a group's rules.
import {
  to = module.groups.reconcile_security_group_rules.web
  id = module.groups.ids.web
}

import {
  to = module.groups.reconcile_security_group_rules.db
  id = module.groups.ids.db
}
