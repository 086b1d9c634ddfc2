locals {
  # Spreadsheets and editors add a byte order mark, other line ends, blank lines and spaces around cells.
  database_csv = replace(trimprefix(file("${path.module}/rules.csv"), "\ufeff"), "/\\s*[\\r\\n]/", "\n")
  database_rows = [
    for row in csvdecode(local.database_csv) :
    { for column, cell in row : lower(trimspace(column)) => trimspace(cell) }
  ]
}

resource "reconcile_security_group" "database" {
  name = "database"
}

resource "reconcile_security_group_rules" "database" {
  security_group_id = reconcile_security_group.database.id

  # Each column is read by name, so one that is missing is an error and not an open rule.
  rules = {
    for row in local.database_rows : row.name => {
      direction        = row.direction
      protocol         = row.protocol
      port_range_min   = row.port_min == "" ? null : row.port_min
      port_range_max   = row.port_max == "" ? null : row.port_max
      remote_ip_prefix = row.remote
      description      = row.description
    } if join("", values(row)) != ""
  }
}
