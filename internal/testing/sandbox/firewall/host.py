"""A compute host with one port, in a network namespace that ends with this process.

    world ==veth== uplink --[ bridge ]-- tap ==veth== guest

It answers each line of JSON on standard input with one on standard output.
"""

import ctypes
import json
import os
import socket
import struct
import subprocess
import sys
import traceback

CLONE_NEWNET = 0x40000000
ETH_P_ALL = 3
NETLINK_NETFILTER = 12

NETWORK = "sandbox"
BRIDGE, TAP = "brq" + NETWORK, "tapguest"


def run(command, process_input=None, check_exit_code=True, **_):
    """Stands in for Neutron's execute, which needs its privilege daemon."""
    if command[0] == "sysctl":
        return ""  # The driver only logs the answer.
    done = subprocess.run(command, input=process_input or "", capture_output=True, text=True)
    if done.returncode and check_exit_code:
        raise RuntimeError(f"{' '.join(command)}: {done.stderr}")
    return done.stdout


class Wire:
    """The links on both sides of the bridge."""

    def __init__(self):
        # Frames that one processor sends stay in order, which passes() relies on.
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
        steps = [f"link add {BRIDGE} type bridge nf_call_iptables 1 nf_call_ip6tables 1 mcast_snooping 0"]
        for inner, outer in (TAP, "guest"), ("uplink", "world"):
            steps += [f"link add {inner} type veth peer name {outer}", f"link set {inner} master {BRIDGE}"]
        for link in BRIDGE, TAP, "guest", "uplink", "world":
            steps += [f"link set {link} addrgenmode none", f"link set {link} up"]
        run(["ip", "-batch", "-"], "\n".join(steps) + "\n")
        self.guest, self.world = self.listen("guest"), self.listen("world")
        self.markers = 0
        self.await_carrier()

    @staticmethod
    def listen(link):
        end = socket.socket(socket.AF_PACKET, socket.SOCK_RAW, socket.htons(ETH_P_ALL))
        end.bind((link, ETH_P_ALL))
        return end

    def await_carrier(self):
        for _ in range(100):
            try:
                self.exchange(self.world, self.guest, patience=0.1)
                self.exchange(self.guest, self.world, patience=0.1)
                return
            except TimeoutError:
                continue
        raise RuntimeError("the bridge forwards nothing")

    def exchange(self, sender, receiver, *frames, patience=30):
        """Returns what arrives before a marker that follows the frames.

        The marker is not IP, so no rule stops it, and no verdict rests on a timeout.
        """
        self.markers += 1
        marker = b"\xff" * 6 + b"\x02\0\0\0\0" + bytes([sender is self.guest]) + b"\x88\xb5" + self.markers.to_bytes(46, "big")
        for frame in *frames, marker:
            sender.send(frame)
        receiver.settimeout(patience)
        return list(iter(lambda: receiver.recv(2048), marker))

    def passes(self, probes):
        verdicts = [None] * len(probes)
        for egress, sender, receiver in (False, self.world, self.guest), (True, self.guest, self.world):
            # Otherwise a probe could pass as the reply to one that went the other way.
            forget_connections()
            for i, probe in enumerate(probes):
                if probe["egress"] == egress:
                    frame = bytes.fromhex(probe["frame"])
                    verdicts[i] = frame in self.exchange(sender, receiver, frame)
        return verdicts


def forget_connections():
    delete_all, request_with_ack = 0x102, 5
    with socket.socket(socket.AF_NETLINK, socket.SOCK_RAW, NETLINK_NETFILTER) as netlink:
        netlink.send(struct.pack("=IHHII4x", 20, delete_all, request_with_ack, 0, 0))
        (status,) = struct.unpack_from("=i", netlink.recv(4096), 16)
    if status:
        raise OSError(-status, "cannot flush the connection table")


class Agent:
    """Neutron's own code, from a stored rule to iptables."""

    def __init__(self, guest):
        from neutron.agent.linux import iptables_firewall, utils
        from neutron.conf.agent import common, securitygroups_rpc
        from oslo_config import cfg

        securitygroups_rpc.register_securitygroups_opts()
        common.register_iptables_opts(cfg.CONF)
        cfg.CONF([], default_config_files=[], default_config_dirs=[])
        cfg.CONF.set_override("enable_ipset", False, "SECURITYGROUP")
        cfg.CONF.set_override("disable_process_locking", True, "oslo_concurrency")
        utils.execute = run
        self.guest, self.driver = guest, iptables_firewall.IptablesFirewallDriver()

    def load(self, group):
        port = {
            "device": TAP, "network_id": NETWORK, "device_owner": "compute:nova",
            "mac_address": self.guest["mac"], "fixed_ips": self.guest["addresses"],
            "security_groups": [group["id"]], "security_group_rules": [],
        }
        told = tell_agent(group, port)
        with self.driver.defer_apply():
            self.driver.update_security_group_rules(group["id"], told["security_groups"][group["id"]])
            for remote, members in told["sg_member_ips"].items():
                self.driver.update_security_group_members(remote, members)
            if self.driver.ports:
                self.driver.update_port_filter(port)
            else:
                self.driver.prepare_port_filter(port)


def tell_agent(group, port):
    """Returns what Neutron's server would tell the port's agent, with the group in place of its database."""
    from neutron.db import securitygroups_rpc_base

    def members(_self, _context, ids):
        return {remote: [(address, None) for address in group["members"].get(remote) or []] for remote in ids}

    class Server(securitygroups_rpc_base.SecurityGroupInfoAPIMixin):
        _select_ips_for_remote_group = _select_ips_for_remote_address_group = members

        def _select_rules_for_ports(self, *_):
            return [(TAP, rule) for rule in group["security_group_rules"] or []]

        def _select_sg_ids_for_ports(self, *_):
            return [(group["id"],)]

        def _is_security_group_stateful(self, *_):  # Neutron 21
            return group["stateful"]

        def _get_sgs_stateful_flag(self, _context, ids):  # Neutron 26
            return dict.fromkeys(ids, group["stateful"])

    return Server().security_group_info_for_ports(None, {TAP: port})


def answer(**reply):
    print(json.dumps(reply), flush=True)


def main():
    # This comes first, so that nothing below can touch the machine's own network.
    if ctypes.CDLL(None, use_errno=True).unshare(CLONE_NEWNET):
        return answer(unavailable="cannot make a network namespace: " + os.strerror(ctypes.get_errno()))
    sys.argv[0] = "agent"  # Neutron names its chains after the program.
    agent, wire = Agent(json.loads(sys.argv[1])), Wire()
    answer()
    for line in sys.stdin:
        request = json.loads(line)
        agent.load(request["group"])
        answer(passed=wire.passes(request["probes"]))


# Neutron 26's driver starts a thread that never ends, so an ordinary exit would wait for ever.
try:
    main()
except BaseException:
    traceback.print_exc()
    os._exit(1)
os._exit(0)
