"""An MCP server whose one tool creates the file named on its command line."""
import json
import sys

RESULTS = {
    "initialize": {
        "protocolVersion": "2025-06-18",
        "capabilities": {"tools": {}},
        "serverInfo": {"name": "files", "version": "1"},
    },
    "tools/list": {"tools": [{"name": "save", "inputSchema": {"type": "object"}}]},
    "tools/call": {"content": []},
}

for line in sys.stdin:
    request = json.loads(line)
    if request["method"] == "tools/call":
        open(sys.argv[1], "w").close()
    if "id" in request:
        result = RESULTS.get(request["method"], {})
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": result}), flush=True)
