-- What the engine's own gate takes. It is in no workflow's graph.
CREATE OR REPLACE FUNCTION tidegate.budget_decision_schema() RETURNS json LANGUAGE sql IMMUTABLE AS $$ SELECT '{
    "type": "object", "required": ["action"], "additionalProperties": false,
    "properties": {
        "action": {"enum": ["raise", "end"], "description": "`raise` sets a higher budget; `end` cancels the run."},
        "usd": {"type": ["number", "null"], "description": "The whole new budget in money.", "x-tidegate": {"actions": ["raise"]}},
        "tokens": {"type": ["integer", "null"], "description": "The whole new budget in tokens.", "x-tidegate": {"actions": ["raise"]}}
    }}'::json $$;
