"""Keeps a session to each router, and runs `show version` on all of them for each request."""
import asyncio
import json
import sys
import time

from scrapli import AsyncScrapli

PLATFORMS = {"ios": "cisco_iosxe", "eos": "arista_eos"}
LOGINS_AT_ONCE = 100


async def main():
    sessions, gate = {}, asyncio.Semaphore(LOGINS_AT_ONCE)

    async def show_version(router):
        port = router["port"]
        if port not in sessions:
            sessions[port] = AsyncScrapli(
                platform=PLATFORMS[router["platform"]],
                transport="asyncssh",
                host="127.0.0.1",
                port=port,
                auth_username="lab",
                auth_password="lab-password",
                auth_strict_key=False,
                timeout_socket=120,
                timeout_transport=120,
                timeout_ops=120,
            )
            async with gate:
                await sessions[port].open()
        return (await sessions[port].send_command("show version")).result

    for line in sys.stdin:
        routers = json.loads(line)
        began = time.perf_counter()
        answers = await asyncio.gather(*map(show_version, routers))
        taken = 1000 * (time.perf_counter() - began)
        right = sum("Cisco IOS" in each or "Arista" in each for each in answers)
        print(json.dumps({"ms": taken, "right": right}), flush=True)


asyncio.run(main())
