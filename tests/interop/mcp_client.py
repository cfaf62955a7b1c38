"""Run by the Python that holds an official MCP client: stores a memory, finds it, and prints what it saw."""

import asyncio
import json
import sys

import mcp
from mcp.client.stdio import stdio_client

mode, command, *arguments = sys.argv[1:]
server = mcp.StdioServerParameters(command=command, args=arguments)


async def use(client, version):
    tools = await client.list_tools()
    await client.call_tool("store_memory", {"id": "nas.ip", "fact": "Die NAS hört auf 10.0.0.5"})
    found = await client.call_tool("search_memory", {"query": "10.0.0.5"})
    refused = await client.call_tool("get_memory", {"id": "nothing"})
    failed = refused.isError if mode == "1.x" else refused.is_error
    print(json.dumps([version, [tool.name for tool in tools.tools], json.loads(found.content[0].text), failed]))


async def main():
    if mode == "1.x":
        async with stdio_client(server) as streams, mcp.ClientSession(*streams) as client:
            await use(client, (await client.initialize()).protocolVersion)
    else:
        async with mcp.Client(server, mode=mode) as client:
            await use(client, client.protocol_version)


asyncio.run(main())
