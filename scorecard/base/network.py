"""The addresses at which others can reach a server on this machine. Nothing is sent to find them."""

import socket
from ipaddress import ip_address

import psutil

EVERY_INTERFACE = ("0.0.0.0", "::", "")


def hosts_of(listening_on: str) -> list[str]:
    """As they stand in a link."""
    if listening_on not in EVERY_INTERFACE:
        return [f"[{listening_on}]" if ":" in listening_on else listening_on]
    working = [name for name, state in psutil.net_if_stats().items() if state.isup]
    own = (each for name, addresses in psutil.net_if_addrs().items() if name in working for each in addresses)
    found = [ip_address(each.address) for each in own if each.family == socket.AF_INET]
    return [str(each) for each in found if not (each.is_loopback or each.is_link_local)] or ["localhost"]
