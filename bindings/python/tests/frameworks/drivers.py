"""Runs one agent in each framework, in the same way, so that one suite can hold them all to the same promises.

Each driver takes the API to speak, and the tools as functions by their names. It gives the agent's structured output.
"""

import agents
import pydantic_ai
from google.adk.agents import LlmAgent, RunConfig
from google.adk.agents.run_config import StreamingMode
from google.adk.apps import App
from google.adk.integrations.openai import OpenAILlm, OpenAIResponsesLlm
from google.adk.models import Gemini
from google.adk.models.anthropic_llm import AnthropicLlm
from google.adk.runners import InMemoryRunner
from google.adk.tools import FunctionTool
from google.genai import types
from langchain.agents import create_agent
from langchain.agents.middleware import wrap_model_call
from langchain.agents.structured_output import ProviderStrategy
from langchain_anthropic import ChatAnthropic
from langchain_core.tools import tool
from langchain_openai import ChatOpenAI
from openai import AsyncOpenAI
from pantry import wait
from toolform.adk import ToolformPlugin
from toolform.langchain import ToolformMiddleware
from toolform.openai_agents import ToolformAgent
from toolform.pydantic_ai import Toolform

GPT, CLAUDE, GEMINI = "gpt-5.4", "claude-sonnet-4-6", "gemini-3-flash-preview"

PYDANTIC_AI_MODELS = {
    "openai-chat": f"openai-chat:{GPT}",
    "openai-responses": f"openai-responses:{GPT}",
    "anthropic": f"anthropic:{CLAUDE}",
    "gemini": f"google:{GEMINI}",
}


def run_pydantic_ai(api, tools, *, stream=False, target=None, output=None, choice=None):
    agent = pydantic_ai.Agent(
        PYDANTIC_AI_MODELS[api],
        tools=[pydantic_ai.Tool(function, name=name) for name, function in tools.items()],
        output_type=pydantic_ai.NativeOutput(output) if output else str,
        model_settings=lambda ctx: {"tool_choice": [choice]} if choice and ctx.run_step == 1 else {},
        capabilities=[Toolform(target)],
    )

    async def streamed():
        async with agent.run_stream("Go.") as result:
            return await result.get_output()

    return wait(streamed()) if stream else agent.run_sync("Go.").output


def langchain_model(api):
    if api == "anthropic":
        return ChatAnthropic(model=CLAUDE)
    return ChatOpenAI(model=GPT, use_responses_api=api == "openai-responses")


def run_langchain(api, tools, *, stream=False, target=None, output=None, choice=None):
    @wrap_model_call
    def choose(request, handler):
        return handler(request.override(tool_choice=choice))

    agent = create_agent(
        langchain_model(api),
        [tool(name)(function) for name, function in tools.items()],
        response_format=output and ProviderStrategy(output),
        middleware=[choose, ToolformMiddleware(target)] if choice else [ToolformMiddleware(target)],
    )

    async def streamed():
        events = agent.astream({"messages": "Go."}, stream_mode=["messages", "values"])
        return [state async for mode, state in events if mode == "values"][-1]

    return (wait(streamed()) if stream else agent.invoke({"messages": "Go."})).get("structured_response")


def agents_model(api):
    return GPT if api == "openai-responses" else agents.OpenAIChatCompletionsModel(GPT, AsyncOpenAI())


def run_openai_agents(api, tools, *, stream=False, target=None, output=None, choice=None):
    agent = ToolformAgent(
        "pantry",
        model=agents_model(api),
        tools=[agents.function_tool(it, name_override=name, strict_mode=False) for name, it in tools.items()],
        output_type=output,
        model_settings=agents.ModelSettings(tool_choice=choice),
        target=target,
    )

    async def run():
        if not stream:
            return await agents.Runner.run(agent, "Go.")
        result = agents.Runner.run_streamed(agent, "Go.")
        async for _ in result.stream_events():
            pass
        return result

    return wait(run()).final_output


def adk_model(api):
    models = {"openai-chat": OpenAILlm, "openai-responses": OpenAIResponsesLlm, "anthropic": AnthropicLlm}
    return Gemini(model=GEMINI) if api == "gemini" else models[api](model=CLAUDE if api == "anthropic" else GPT)


def adk_tool(name, function, **options):
    # ADK declares a function under its own name.
    function.__name__ = name
    return FunctionTool(function, **options)


class AdkSession:
    def __init__(self, agent, *plugins):
        self._runner = InMemoryRunner(app=App(name="pantry", root_agent=agent, plugins=list(plugins)))
        self._runner.auto_create_session = True

    async def send(self, part=None, *, stream=False):
        message = types.Content(role="user", parts=[part or types.Part(text="Go.")])
        config = RunConfig(streaming_mode=StreamingMode.SSE if stream else StreamingMode.NONE)
        events = self._runner.run_async(user_id="ann", session_id="one", new_message=message, run_config=config)
        return [event async for event in events]


def run_adk(api, tools, *, stream=False, target=None, output=None, choice=None):
    chosen = types.FunctionCallingConfig(mode="ANY", allowed_function_names=[choice]) if choice else None
    agent = LlmAgent(
        name="pantry",
        model=adk_model(api),
        tools=[adk_tool(name, function) for name, function in tools.items()],
        output_schema=output,
        output_key="output",
        generate_content_config=choice and {"tool_config": types.ToolConfig(function_calling_config=chosen)},
    )
    events = wait(AdkSession(agent, ToolformPlugin(target)).send(stream=stream))
    return output and output(**events[-1].actions.state_delta["output"])
