"""One turn in agy's engine, from the package `google-antigravity`. It takes the model's address, and stdin."""

import asyncio
import os
import sys

from google.antigravity import Agent, LocalAgentConfig, models
from google.antigravity.hooks import policy


async def main():
    endpoint = models.GeminiAPIEndpoint(base_url=sys.argv[1], api_key="dummy")
    config = LocalAgentConfig(
        model=models.ModelTarget(name="gemini-2.5-flash", endpoint=endpoint),
        api_key="dummy",
        workspaces=[os.getcwd()],
        policies=[policy.allow_all()],
        app_data_dir=os.path.expanduser("~/.gemini/antigravity-cli"),
    )
    async with Agent(config) as agent:
        print(await (await agent.chat(sys.stdin.read())).text())


asyncio.run(main())
