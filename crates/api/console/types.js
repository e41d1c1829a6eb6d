// What the API answers, as far as the console reads it. This file holds only types, and is not served.

/** @typedef {any} Json A value that a workflow chose; only its schema says more. */
/** @typedef {Node | string | number | false | null | undefined} Leaf */
/** @typedef {Leaf | Leaf[] | Leaf[][]} Child */
/** @typedef {'viewer' | 'submitter' | 'reviewer' | 'editor' | 'admin'} Role */
/** @typedef {{id: string, name: string, tenant: string, role: Role, groups: string[], from_provider: boolean, created_at: string, revoked_at: string | null}} Key */
/** @typedef {Key & {raises_budgets: boolean, csrf_token: string}} Me */
/** @typedef {{name: string, key: string | null}} Person */
/** @typedef {{usd: number | null, tokens: number | null}} Budget */

/**
 * @typedef {object} Hints
 * @property {'title' | 'lead' | 'alert' | 'flag' | 'quote' | 'score' | 'checklist' | 'messages' | 'headings' | 'hidden'} [show]
 * @property {'update'} [ask]
 * @property {string} [label]
 * @property {string} [edit]
 * @property {string} [choose]
 * @property {string[]} [actions]
 * @property {string[]} [grave]
 * @property {'run'} [takes]
 */

/**
 * A JSON Schema with its references and its nullability resolved.
 * @typedef {object} Shape
 * @property {string} [type]
 * @property {string} [title]
 * @property {string} [description]
 * @property {string} [format]
 * @property {string} [contentMediaType]
 * @property {Json[]} [enum]
 * @property {Json} [default]
 * @property {number} [minimum]
 * @property {number} [maximum]
 * @property {string[]} [required]
 * @property {Record<string, Json>} [properties]
 * @property {Json} [additionalProperties]
 * @property {Json} [items]
 * @property {Hints} hints
 * @property {Json} root
 */

/** @typedef {{name: string, kind: string, edges: string[], payload_schema?: Json}} GraphNode */
/** @typedef {{name: string, version: number, input_schema: Json, output_schema: Json, state_schema?: Json, dynamic?: boolean, remembers?: boolean, nodes: GraphNode[]}} Graph */
/** @typedef {{node: string, queued: number, running: number, succeeded: number, failed: number, cancelled: number}} Tally */

/**
 * @typedef {object} Gate
 * @property {string} id
 * @property {string} name
 * @property {string} run_id
 * @property {string} workflow
 * @property {number} version
 * @property {Json} payload
 * @property {Json} decision_schema
 * @property {string} status
 * @property {string[]} groups
 * @property {string} opened_at
 * @property {string | null} deadline_at
 * @property {Json} decision
 * @property {string | null} decided_by
 * @property {string | null} decided_by_key
 * @property {string | null} decided_at
 * @property {string | null} title
 * @property {{quorum: number} | null} four_eyes
 * @property {{by: Person, decision: Json, at: string, counts: boolean}[]} approvals
 * @property {Person[]} barred
 * @property {Person[]} working
 * @property {{decision: Json, decided_by: string, reason: string} | null} refusal
 */

/** @typedef {{name: string, media_type: string, size: number}} Artifact */

/**
 * @typedef {object} Run
 * @property {string} id
 * @property {string} workflow
 * @property {number} version
 * @property {string} status
 * @property {string | null} project
 * @property {string | null} title
 * @property {string | null} outcome
 * @property {{destination: string, status: string, address: string | null, error: string | null}[]} deliveries
 * @property {number} priority
 * @property {Budget | null} budget
 * @property {string | null} thread
 * @property {string | null} schedule
 * @property {string | null} parent_id
 * @property {string | null} forked_from
 * @property {string | null} cached_from
 * @property {string[]} current_stages
 * @property {{kind: string, name: string, until: string | null} | null} waiting_for
 * @property {Json} input
 * @property {Json} output
 * @property {{node: string, message: string} | null} error
 * @property {Gate[]} gates
 * @property {{input_tokens: number, output_tokens: number, cost_usd: number | null}} usage
 * @property {Artifact[]} artifacts
 * @property {number} last_event_id
 * @property {string} created_at
 * @property {string | null} finished_at
 */

/** @typedef {{attempt: number, started_at: string, finished_at: string | null, outcome: string, error: string | null}} Attempt */

/**
 * @typedef {object} Step
 * @property {number} id
 * @property {string} node
 * @property {string} kind
 * @property {number | null} branch
 * @property {string | null} child_run
 * @property {string} status
 * @property {string | null} error
 * @property {string | null} blocked_on
 * @property {string | null} run_at
 * @property {string[]} changed
 * @property {Attempt[]} attempts
 */

/** @typedef {{input_tokens: number, output_tokens: number, cost_usd: number | null}} Spent */
/** @typedef {Spent & {id: string, step: number, node: string, service: string, state: string, duration_ms: number | null, detail: Json}} Call */
/** @typedef {Spent & {key: string, calls: number, known_cost_usd: number, unpriced_calls: number}} UsageSum */
/** @typedef {{run_id: string, workflow: string, title: string | null, reason: string, since: string, detail: string, remedy: string}} Stuck */
/** @typedef {{id: number, type: string, step: number, stage: string, branch?: number, text?: string, message?: string}} RunEvent */

/**
 * @typedef {object} Worker
 * @property {string} id
 * @property {string} name
 * @property {boolean} alive
 * @property {string[]} workflows
 * @property {string[] | null} queues
 * @property {number} slots
 * @property {number} busy
 * @property {{run_id: string, workflow: string, node: string}[]} running
 * @property {string} started_at
 */

/**
 * @typedef {Record<'version' | 'ready' | 'running' | 'scheduled' | 'blocked' | 'paused' | 'workers', number>
 *   & {queue: string, workflow: string, oldest_ready_seconds: number | null}} Queue
 */

/**
 * @typedef {object} Schedule
 * @property {string} name
 * @property {string} cron
 * @property {string} time_zone
 * @property {string} workflow
 * @property {Json} input
 * @property {string | null} project
 * @property {number} priority
 * @property {string} missed
 * @property {string} overlap
 * @property {string[]} recent
 * @property {boolean} has_worker
 * @property {boolean} paused
 * @property {boolean} from_config
 * @property {string | null} next_tick
 * @property {string | null} last_tick
 */

export const TYPES_ONLY = true;
