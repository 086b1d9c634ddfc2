"""Prints what openstacksdk makes of the cloud "prod" in each folder: resolve.py FOLDER... It makes no request."""

import glob
import json
import pathlib
import sys

from keystoneauth1 import loading
from openstack.config import loader


def resolve(folder):
    def files(stem):
        return glob.glob(f"{folder}/{stem}.*")

    config = loader.OpenStackConfig(
        config_files=files("clouds"), secure_files=files("secure"), vendor_files=files("clouds-public"), load_envvars=False
    )
    region = pathlib.Path(folder, "region")
    cloud = config.get_one("prod", region_name=region.read_text() if region.exists() else "")
    auth = cloud.get_auth_args()
    verify, cert = cloud.get_requests_verify_args()

    def named(prefix, name="_name"):
        return auth.get(prefix + "_id") or auth.get(prefix + name)

    values = {
        "method": cloud.config["auth_type"].removeprefix("v3"),
        "auth_url": auth["auth_url"],
        "user": named("user", "name"),
        "user_domain": named("user_domain") or named("default_domain"),
        "project": named("project"),
        "project_domain": named("project_domain") or named("default_domain"),
        "password": auth.get("password"),
        "token": auth.get("token"),
        "credential": named("application_credential"),
        "secret": auth.get("application_credential_secret"),
        "region": cloud.get_region_name("network"),
        "interface": cloud.get_interface("network"),
        "endpoint": cloud.get_endpoint("network"),
        "service_type": cloud.get_service_type("network"),
        "service_name": cloud.get_service_name("network"),
        "verify": str(verify).lower(),
        "cert": " ".join(cert) if isinstance(cert, tuple) else cert,
    }
    return {key: value for key, value in values.items() if value}


options = {
    option.name.replace("-", "_")
    for plugin in ("password", "token", "v3applicationcredential")
    for current in loading.get_plugin_loader(plugin).get_options()
    for option in (current, *current.deprecated)
}
json.dump({"options": sorted(options), "clouds": [resolve(folder) for folder in sys.argv[1:]]}, sys.stdout)
