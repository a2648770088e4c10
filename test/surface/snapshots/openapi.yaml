openapi: 3.1.0
info:
  title: askfirst
  version: "1"
  description: A gate between AI agents and their tools.
  license:
    name: MIT
    identifier: MIT
security:
  - bearer: []
paths:
  /v1/whoami:
    get:
      operationId: whoami
      summary: Name the credential's tenant, identity and roles
      description: "Who may call it: Any credential."
      parameters: []
      responses:
        "200":
          description: Done.
          content:
            application/json:
              schema:
                type: object
                properties:
                  kind:
                    type: string
                    enum:
                      - key
                      - person
                  tenant:
                    type: string
                  name:
                    type: string
                  roles:
                    type: array
                    items:
                      type: string
                required:
                  - kind
                  - tenant
                  - name
                  - roles
        default:
          $ref: "#/components/responses/Problem"
  /v1/tools:
    get:
      operationId: tools
      summary: List the declared tools, and whether each can ask
      description: "Who may call it: Any credential."
      parameters: []
      responses:
        "200":
          description: Done.
          content:
            application/json:
              schema:
                type: object
                properties:
                  items:
                    type: array
                    items:
                      type: object
                      properties:
                        name:
                          type: string
                        treatment:
                          type: string
                          enum:
                            - allows
                            - mayAsk
                            - asks
                            - suggests
                            - blocked
                            - observed
                        paths:
                          type: array
                          items:
                            type: string
                          description: The arguments and facts of type path, such as `args.path`.
                        commands:
                          description: Those of type shell, if there are any.
                          type: array
                          items:
                            type: string
                        secretFiles:
                          description: The policy's own secretFiles, if it has any.
                          type: array
                          items:
                            type: string
                        sensitive:
                          type: boolean
                          description: Whether an argument or a fact is secret or personal.
                        vouches:
                          description: Set if the policy vouches for values in its result.
                          type: boolean
                          const: true
                        pattern:
                          description: The pattern that covers it. If that is its name, it stands for tools not seen.
                          type: string
                        seenDigest:
                          description: "Under a pattern: of its schema and description as seen."
                          type: string
                        schemaDigest:
                          description: Base64url SHA-256 of its schema's RFC 8785 form.
                          type: string
                      required:
                        - name
                        - treatment
                        - paths
                        - sensitive
                required:
                  - items
        default:
          $ref: "#/components/responses/Problem"
  /v1/actions:
    post:
      operationId: propose
      summary: Propose a tool call; a blocked one is a reply too
      description: "Who may call it: An agent key; `claim` needs the executor role too."
      parameters:
        - name: Idempotency-Key
          in: header
          required: true
          schema:
            type: string
            minLength: 1
            maxLength: 512
            pattern: ^\P{Cc}*$
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              properties:
                tool:
                  type: string
                  minLength: 1
                  maxLength: 512
                  pattern: ^\P{Cc}*$
                args:
                  default: {}
                run:
                  anyOf:
                    - type: string
                      minLength: 1
                      maxLength: 512
                      pattern: ^\P{Cc}*$
                    - type: "null"
                conversation:
                  anyOf:
                    - type: string
                      minLength: 1
                      maxLength: 512
                      pattern: ^\P{Cc}*$
                    - type: "null"
                user:
                  anyOf:
                    - type: string
                      minLength: 1
                      maxLength: 512
                      pattern: ^\P{Cc}*$
                    - type: "null"
                facts:
                  type:
                    - object
                    - "null"
                request:
                  anyOf:
                    - anyOf:
                        - type: string
                        - maxItems: 1000
                          type: array
                          items:
                            type: string
                    - type: "null"
                toolsSeen:
                  anyOf:
                    - maxItems: 1000
                      type: array
                      items:
                        type: string
                        minLength: 1
                        maxLength: 512
                        pattern: ^\P{Cc}*$
                    - type: "null"
                follow:
                  type:
                    - boolean
                    - "null"
                rationale:
                  type:
                    - string
                    - "null"
                evidence:
                  anyOf:
                    - {}
                    - type: "null"
                confidence:
                  anyOf:
                    - type: number
                      minimum: 0
                      maximum: 1
                    - type: "null"
                irreversible:
                  type:
                    - boolean
                    - "null"
                urgency:
                  anyOf:
                    - type: string
                      enum:
                        - low
                        - normal
                        - high
                        - critical
                    - type: "null"
                claim:
                  anyOf:
                    - type: string
                      minLength: 1
                      maxLength: 512
                      pattern: ^\P{Cc}*$
                    - type: "null"
                keepFirstArgs:
                  type:
                    - boolean
                    - "null"
                localPrompt:
                  type:
                    - boolean
                    - "null"
                schema:
                  type:
                    - object
                    - "null"
                paths:
                  anyOf:
                    - type: array
                      items:
                        type: object
                        properties:
                          written:
                            type: string
                          kind:
                            type: string
                            enum:
                              - glob
                              - search
                          real:
                            type: array
                            items:
                              type: string
                        required:
                          - written
                          - real
                        additionalProperties: false
                    - type: "null"
                protect:
                  anyOf:
                    - maxItems: 100
                      type: array
                      items:
                        type: string
                    - type: "null"
              required:
                - tool
              additionalProperties: false
      responses:
        "200":
          description: Done.
          content:
            application/json:
              schema:
                type: object
                properties:
                  id:
                    type: string
                  tenant:
                    type: string
                  agent:
                    type: string
                  tool:
                    type: string
                  args:
                    description: The current revision. Secrets are masked, except in the reply to a claim.
                  originalArgs:
                    description: What the agent proposed, if a reviewer edited it.
                  state:
                    type: string
                    enum:
                      - pending
                      - approved
                      - running
                      - succeeded
                      - failed
                      - unknown
                      - blocked
                      - rejected
                      - expired
                      - cancelled
                      - handled
                  decision:
                    type: string
                    enum:
                      - allow
                      - ask
                      - block
                      - observe
                  observed:
                    description: What would have happened to a call that may run only because it is observed.
                    type: object
                    properties:
                      decision:
                        type: string
                        enum:
                          - ask
                          - block
                      code:
                        type: string
                    required:
                      - decision
                      - code
                  revision:
                    type: integer
                    minimum: 1
                    maximum: 9007199254740991
                  mode:
                    type: string
                    enum:
                      - approve
                      - suggest
                      - copilot
                  reason:
                    $ref: "#/components/schemas/Reason"
                  basis:
                    $ref: "#/components/schemas/Reason"
                  summary:
                    type: string
                    description: One sentence, built from the arguments.
                  message:
                    type: string
                    description: Tells the model what to do next.
                  userMessage:
                    type: string
                    description: Tells the end user what is pending, with whom and until when.
                  expiresAt:
                    anyOf:
                      - type: string
                        format: date-time
                      - type: "null"
                    description: The deadline to decide, claim or report.
                  result: {}
                  url:
                    description: Where a person reviews it.
                    type: string
                  class:
                    type: string
                  risk:
                    type: object
                    properties:
                      irreversibility:
                        type: number
                        enum:
                          - 0
                          - 1
                          - 2
                      blastRadius:
                        type: number
                        enum:
                          - 0
                          - 1
                          - 2
                      cost:
                        type: number
                        enum:
                          - 0
                          - 1
                          - 2
                    required:
                      - irreversibility
                      - blastRadius
                      - cost
                  amount:
                    type: object
                    properties:
                      minor:
                        type: integer
                        minimum: -9007199254740991
                        maximum: 9007199254740991
                      currency:
                        type: string
                    required:
                      - minor
                      - currency
                  targets:
                    type: array
                    items:
                      type: string
                  recipients:
                    type: array
                    items:
                      type: string
                  origins:
                    description: Where the agent got each recipient, target and link. An agent is not shown them.
                    type: array
                    items:
                      type: object
                      properties:
                        of:
                          type: string
                          enum:
                            - recipient
                            - target
                            - link
                        value:
                          type: string
                        origin:
                          type: string
                          examples:
                            - user
                            - vouched
                            - seen
                            - nowhere
                            - unknown
                            - edit
                        tool:
                          type: string
                        flagged:
                          type: boolean
                        text:
                          type: string
                      required:
                        - of
                        - value
                        - origin
                        - flagged
                        - text
                  approvers:
                    type: array
                    items:
                      type: string
                    description: The roles that may decide it.
                  quorum:
                    type: integer
                    minimum: 0
                    maximum: 9007199254740991
                  passkey:
                    description: It can be approved only in the console, with a passkey.
                    type: boolean
                    const: true
                  votes:
                    type: array
                    items:
                      $ref: "#/components/schemas/Vote"
                  run:
                    type: string
                  user:
                    type: string
                  facts:
                    type: object
                  attested:
                    type: boolean
                    description: Whether `user` and `facts` came from the host's code.
                  rationale:
                    type: string
                  evidence: {}
                  confidence:
                    type: number
                  irreversible:
                    type: boolean
                  urgency:
                    type: string
                    enum:
                      - low
                      - normal
                      - high
                      - critical
                  change:
                    description: The kind, if it is a change to the gate itself.
                    type: string
                  policy:
                    type: string
                    description: The hash of the policy under which it was proposed.
                  erasedAt:
                    description: When its contents were erased; `args` is then null.
                    type: string
                    format: date-time
                  createdAt:
                    type: string
                    format: date-time
                  updatedAt:
                    type: string
                    format: date-time
                  grant:
                    description: Only if `claim` took effect.
                    type: string
                required:
                  - id
                  - tenant
                  - agent
                  - tool
                  - args
                  - state
                  - decision
                  - revision
                  - mode
                  - reason
                  - basis
                  - summary
                  - message
                  - userMessage
                  - expiresAt
                  - targets
                  - recipients
                  - approvers
                  - quorum
                  - votes
                  - attested
                  - urgency
                  - policy
                  - createdAt
                  - updatedAt
        default:
          $ref: "#/components/responses/Problem"
    get:
      operationId: list
      summary: List actions
      description: "Who may call it: Any credential, in its own scope."
      parameters:
        - name: state
          in: query
          required: false
          schema:
            type: string
            enum:
              - pending
              - approved
              - running
              - succeeded
              - failed
              - unknown
              - blocked
              - rejected
              - expired
              - cancelled
              - handled
        - name: agent
          in: query
          required: false
          schema:
            type: string
            minLength: 1
            maxLength: 512
            pattern: ^\P{Cc}*$
        - name: run
          in: query
          required: false
          schema:
            type: string
            minLength: 1
            maxLength: 512
            pattern: ^\P{Cc}*$
        - name: tools
          in: query
          required: false
          schema:
            minItems: 1
            maxItems: 1000
            type: array
            items:
              type: string
              minLength: 1
              maxLength: 512
              pattern: ^\P{Cc}*$
        - name: order
          in: query
          required: false
          schema:
            default: newest
            type: string
            enum:
              - newest
              - oldest
        - name: limit
          in: query
          required: false
          schema:
            default: 50
            type: integer
            minimum: 1
            maximum: 200
        - name: cursor
          in: query
          required: false
          schema:
            type: string
            pattern: ^\d{1,15}$
      responses:
        "200":
          description: Done.
          content:
            application/json:
              schema:
                type: object
                properties:
                  items:
                    type: array
                    items:
                      $ref: "#/components/schemas/Action"
                  next:
                    type:
                      - string
                      - "null"
                required:
                  - items
                  - next
        default:
          $ref: "#/components/responses/Problem"
  /v1/requests:
    post:
      operationId: tell
      summary: Say what the user said in a run, ahead of its calls
      description: "Who may call it: An agent key; `request` counts only with the attest role."
      parameters: []
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              properties:
                run:
                  type: string
                  minLength: 1
                  maxLength: 512
                  pattern: ^\P{Cc}*$
                conversation:
                  anyOf:
                    - type: string
                      minLength: 1
                      maxLength: 512
                      pattern: ^\P{Cc}*$
                    - type: "null"
                request:
                  anyOf:
                    - anyOf:
                        - type: string
                        - maxItems: 1000
                          type: array
                          items:
                            type: string
                    - type: "null"
                toolsSeen:
                  anyOf:
                    - maxItems: 1000
                      type: array
                      items:
                        type: string
                        minLength: 1
                        maxLength: 512
                        pattern: ^\P{Cc}*$
                    - type: "null"
              required:
                - run
              additionalProperties: false
      responses:
        "204":
          description: Done.
        default:
          $ref: "#/components/responses/Problem"
  /v1/actions/{id}:
    get:
      operationId: get
      summary: Read an action, or wait for it
      description: "Who may call it: Any credential, in its own scope."
      parameters:
        - name: id
          in: path
          required: true
          schema:
            type: string
        - name: wait
          in: query
          required: false
          schema:
            description: Seconds, or a duration such as 30s. The reply comes within 300.
            type: string
        - name: until
          in: query
          required: false
          schema:
            description: "`decided` waits while it is pending; `ended` also while it is approved or running."
            type: string
            enum:
              - decided
              - ended
      responses:
        "200":
          description: Done.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Action"
        default:
          $ref: "#/components/responses/Problem"
  /v1/actions/{id}/cancel:
    post:
      operationId: cancel
      summary: Withdraw an action
      description: "Who may call it: Its agent, or a person."
      parameters:
        - name: id
          in: path
          required: true
          schema:
            type: string
      requestBody:
        required: false
        content:
          application/json:
            schema:
              type: object
              properties:
                reason:
                  anyOf:
                    - type: string
                      maxLength: 4000
                    - type: "null"
              additionalProperties: false
      responses:
        "200":
          description: Done.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Action"
        default:
          $ref: "#/components/responses/Problem"
  /v1/actions/{id}/preview:
    post:
      operationId: preview
      summary: "Show what a vote would come to: what else ends, and what to type"
      description: "Who may call it: An eligible person."
      parameters:
        - name: id
          in: path
          required: true
          schema:
            type: string
      requestBody:
        required: true
        content:
          application/json:
            schema:
              oneOf:
                - type: object
                  properties:
                    vote:
                      type: string
                      enum:
                        - approve
                        - markDone
                    revision:
                      type: integer
                      minimum: 1
                      maximum: 9007199254740991
                  required:
                    - vote
                    - revision
                  additionalProperties: false
                - type: object
                  properties:
                    vote:
                      type: string
                      const: reject
                    revision:
                      type: integer
                      minimum: 1
                      maximum: 9007199254740991
                    scope:
                      anyOf:
                        - type: string
                          enum:
                            - target
                            - call
                        - type: "null"
                  required:
                    - vote
                    - revision
                  additionalProperties: false
                - type: object
                  properties:
                    vote:
                      type: string
                      const: edit
                    revision:
                      type: integer
                      minimum: 1
                      maximum: 9007199254740991
                    args: {}
                  required:
                    - vote
                    - revision
                    - args
                  additionalProperties: false
      responses:
        "200":
          description: Done.
          content:
            application/json:
              schema:
                type: object
                properties:
                  action:
                    $ref: "#/components/schemas/Action"
                  signals:
                    type: array
                    items:
                      type: object
                      properties:
                        code:
                          type: string
                        flagged:
                          type: boolean
                        text:
                          type: string
                      required:
                        - code
                        - flagged
                        - text
                  acceptance:
                    anyOf:
                      - type: object
                        properties:
                          kind:
                            type: string
                            enum:
                              - amount
                              - target
                              - tool
                          text:
                            type: string
                        required:
                          - kind
                          - text
                      - type: "null"
                    description: What the person must type, to be sent as `accept`.
                  ends:
                    type: object
                    properties:
                      count:
                        type: integer
                        minimum: 0
                        maximum: 9007199254740991
                      items:
                        type: array
                        items:
                          type: object
                          properties:
                            id:
                              type: string
                            summary:
                              type: string
                            state:
                              type: string
                              enum:
                                - pending
                                - approved
                                - running
                                - succeeded
                                - failed
                                - unknown
                                - blocked
                                - rejected
                                - expired
                                - cancelled
                                - handled
                            approvedBy:
                              type: array
                              items:
                                type: string
                          required:
                            - id
                            - summary
                            - state
                            - approvedBy
                      seen:
                        type: string
                        description: Send it with the vote, which is then refused if anything else would end.
                    required:
                      - count
                      - items
                      - seen
                  standing:
                    anyOf:
                      - type: object
                        properties:
                          covers:
                            type: string
                          for:
                            type: array
                            items:
                              type: string
                              enum:
                                - run
                                - agent
                          until:
                            type: number
                            description: Seconds.
                          calls:
                            type: integer
                            minimum: 0
                            maximum: 9007199254740991
                          amount:
                            description: Major units of `currency`.
                            type: number
                          currency:
                            type: string
                        required:
                          - covers
                          - for
                          - until
                          - calls
                      - type: "null"
                    description: The most that an approval could also cover.
                required:
                  - action
                  - signals
                  - acceptance
                  - ends
                  - standing
        default:
          $ref: "#/components/responses/Problem"
  /v1/actions/{id}/approve:
    post:
      operationId: approve
      summary: Approve one revision
      description: "Who may call it: An eligible person."
      parameters:
        - name: id
          in: path
          required: true
          schema:
            type: string
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              properties:
                revision:
                  type: integer
                  minimum: 1
                  maximum: 9007199254740991
                reason:
                  anyOf:
                    - type: string
                      maxLength: 4000
                    - type: "null"
                accept:
                  anyOf:
                    - type: string
                      maxLength: 600
                    - type: "null"
                standing:
                  anyOf:
                    - type: object
                      properties:
                        for:
                          type: string
                          enum:
                            - run
                            - agent
                        until:
                          anyOf:
                            - type: number
                              exclusiveMinimum: 0
                            - type: string
                              maxLength: 100
                        calls:
                          type: integer
                          minimum: 1
                          maximum: 9007199254740991
                        amount:
                          anyOf:
                            - type: number
                              minimum: 0
                            - type: "null"
                      required:
                        - for
                        - until
                        - calls
                      additionalProperties: false
                    - type: "null"
              required:
                - revision
              additionalProperties: false
      responses:
        "200":
          description: Done.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Action"
        default:
          $ref: "#/components/responses/Problem"
  /v1/groups/preview:
    post:
      operationId: previewGroup
      summary: Show asks as the rows of a table, and which of them cannot be approved together
      description: "Who may call it: A person, an admin or an auditor, in their own scope."
      parameters: []
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              properties:
                items:
                  minItems: 1
                  maxItems: 200
                  type: array
                  items:
                    type: object
                    properties:
                      id:
                        type: string
                        minLength: 1
                        maxLength: 512
                        pattern: ^\P{Cc}*$
                      revision:
                        type: integer
                        minimum: 1
                        maximum: 9007199254740991
                    required:
                      - id
                      - revision
                    additionalProperties: false
              required:
                - items
              additionalProperties: false
      responses:
        "200":
          description: Done.
          content:
            application/json:
              schema:
                type: object
                properties:
                  items:
                    type: array
                    items:
                      type: object
                      properties:
                        id:
                          type: string
                        revision:
                          type: integer
                          minimum: 1
                          maximum: 9007199254740991
                        summary:
                          type: string
                        amount:
                          type: object
                          properties:
                            minor:
                              type: integer
                              minimum: -9007199254740991
                              maximum: 9007199254740991
                            currency:
                              type: string
                          required:
                            - minor
                            - currency
                        cells:
                          type: array
                          items:
                            type: object
                            properties:
                              of:
                                type: string
                                enum:
                                  - args
                                  - gate
                                  - claim
                              name:
                                type: string
                              text:
                                type: string
                            required:
                              - of
                              - name
                              - text
                        notes:
                          type: array
                          items:
                            type: string
                        leftOut:
                          anyOf:
                            - type: object
                              properties:
                                code:
                                  type: string
                                  examples:
                                    - not_found
                                    - settled
                                    - changed
                                    - not_eligible
                                    - suggestion
                                    - quorum
                                    - passkey
                                    - origin
                                    - signal
                                    - hidden
                                    - shortened
                                message:
                                  type: string
                              required:
                                - code
                                - message
                            - type: "null"
                          description: Why it must be opened.
                      required:
                        - id
                        - revision
                        - summary
                        - cells
                        - notes
                        - leftOut
                required:
                  - items
        default:
          $ref: "#/components/responses/Problem"
  /v1/groups/approve:
    post:
      operationId: approveGroup
      summary: Approve asks of one run and tool by their total, each with its own vote
      description: "Who may call it: An eligible person."
      parameters: []
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              properties:
                items:
                  minItems: 1
                  maxItems: 200
                  type: array
                  items:
                    type: object
                    properties:
                      id:
                        type: string
                        minLength: 1
                        maxLength: 512
                        pattern: ^\P{Cc}*$
                      revision:
                        type: integer
                        minimum: 1
                        maximum: 9007199254740991
                    required:
                      - id
                      - revision
                    additionalProperties: false
                totals:
                  anyOf:
                    - type: object
                      propertyNames:
                        type: string
                        minLength: 3
                        maxLength: 3
                      additionalProperties:
                        anyOf:
                          - type: string
                            maxLength: 100
                          - type: number
                    - type: "null"
                count:
                  anyOf:
                    - type: integer
                      minimum: 1
                      maximum: 9007199254740991
                    - type: "null"
                reason:
                  anyOf:
                    - type: string
                      maxLength: 4000
                    - type: "null"
              required:
                - items
              additionalProperties: false
      responses:
        "200":
          description: Done.
          content:
            application/json:
              schema:
                type: object
                properties:
                  decided:
                    type: array
                    items:
                      $ref: "#/components/schemas/Action"
                  skipped:
                    type: array
                    items:
                      type: object
                      properties:
                        id:
                          type: string
                        summary:
                          type: string
                        code:
                          type: string
                          examples:
                            - not_found
                            - settled
                            - changed
                            - not_eligible
                            - suggestion
                            - quorum
                            - passkey
                            - origin
                            - signal
                            - hidden
                            - shortened
                        message:
                          type: string
                      required:
                        - id
                        - summary
                        - code
                        - message
                required:
                  - decided
                  - skipped
        default:
          $ref: "#/components/responses/Problem"
  /v1/actions/{id}/reject:
    post:
      operationId: reject
      summary: Reject, and hold the target or call
      description: "Who may call it: An eligible person."
      parameters:
        - name: id
          in: path
          required: true
          schema:
            type: string
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              properties:
                revision:
                  type: integer
                  minimum: 1
                  maximum: 9007199254740991
                reason:
                  anyOf:
                    - type: string
                      maxLength: 4000
                    - type: "null"
                scope:
                  anyOf:
                    - type: string
                      enum:
                        - target
                        - call
                    - type: "null"
                seen:
                  anyOf:
                    - type: string
                      minLength: 1
                      maxLength: 512
                      pattern: ^\P{Cc}*$
                    - type: "null"
              required:
                - revision
              additionalProperties: false
      responses:
        "200":
          description: Done.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Action"
        default:
          $ref: "#/components/responses/Problem"
  /v1/actions/{id}/request-changes:
    post:
      operationId: requestChanges
      summary: Send it back
      description: "Who may call it: An eligible person."
      parameters:
        - name: id
          in: path
          required: true
          schema:
            type: string
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              properties:
                revision:
                  type: integer
                  minimum: 1
                  maximum: 9007199254740991
                reason:
                  anyOf:
                    - type: string
                      maxLength: 4000
                    - type: "null"
              required:
                - revision
              additionalProperties: false
      responses:
        "200":
          description: Done.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Action"
        default:
          $ref: "#/components/responses/Problem"
  /v1/actions/{id}/edit:
    post:
      operationId: edit
      summary: Replace the arguments in a new revision
      description: "Who may call it: An eligible person."
      parameters:
        - name: id
          in: path
          required: true
          schema:
            type: string
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              properties:
                revision:
                  type: integer
                  minimum: 1
                  maximum: 9007199254740991
                reason:
                  anyOf:
                    - type: string
                      maxLength: 4000
                    - type: "null"
                args: {}
                accept:
                  anyOf:
                    - type: string
                      maxLength: 600
                    - type: "null"
                seen:
                  anyOf:
                    - type: string
                      minLength: 1
                      maxLength: 512
                      pattern: ^\P{Cc}*$
                    - type: "null"
              required:
                - revision
                - args
              additionalProperties: false
      responses:
        "200":
          description: Done.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Action"
        default:
          $ref: "#/components/responses/Problem"
  /v1/actions/{id}/mark-done:
    post:
      operationId: markDone
      summary: Say that a suggestion was done
      description: "Who may call it: An eligible person."
      parameters:
        - name: id
          in: path
          required: true
          schema:
            type: string
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              properties:
                revision:
                  type: integer
                  minimum: 1
                  maximum: 9007199254740991
                reason:
                  anyOf:
                    - type: string
                      maxLength: 4000
                    - type: "null"
                accept:
                  anyOf:
                    - type: string
                      maxLength: 600
                    - type: "null"
              required:
                - revision
              additionalProperties: false
      responses:
        "200":
          description: Done.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Action"
        default:
          $ref: "#/components/responses/Problem"
  /v1/actions/{id}/resolve:
    post:
      operationId: resolve
      summary: Say what came of an unknown run
      description: "Who may call it: An eligible person, or an admin."
      parameters:
        - name: id
          in: path
          required: true
          schema:
            type: string
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              properties:
                outcome:
                  type: string
                  enum:
                    - succeeded
                    - failed
                reason:
                  anyOf:
                    - type: string
                      maxLength: 4000
                    - type: "null"
              required:
                - outcome
              additionalProperties: false
      responses:
        "200":
          description: Done.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Action"
        default:
          $ref: "#/components/responses/Problem"
  /v1/actions/{id}/stop:
    post:
      operationId: stop
      summary: Cancel or abort the action and the rest of its run, and freeze the run
      description: "Who may call it: A person to whom it is routed or for whom a co-pilot acts, or an admin."
      parameters:
        - name: id
          in: path
          required: true
          schema:
            type: string
      requestBody:
        required: false
        content:
          application/json:
            schema:
              type: object
              properties:
                reason:
                  anyOf:
                    - type: string
                      maxLength: 4000
                    - type: "null"
              additionalProperties: false
      responses:
        "200":
          description: Done.
          content:
            application/json:
              schema:
                type: object
                properties:
                  id:
                    type: string
                    description: The freeze's or, if nothing was frozen, the action's.
                  agent:
                    type: string
                  run:
                    type: string
                  reason:
                    type: string
                  by:
                    type: string
                  createdAt:
                    type: string
                    format: date-time
                  frozen:
                    type: boolean
                  withdrawn:
                    type: integer
                    minimum: 0
                    maximum: 9007199254740991
                    description: How many actions that had not started were cancelled.
                  action:
                    $ref: "#/components/schemas/Action"
                required:
                  - id
                  - by
                  - createdAt
                  - frozen
                  - withdrawn
                  - action
        default:
          $ref: "#/components/responses/Problem"
  /v1/actions/{id}/reveal:
    post:
      operationId: reveal
      summary: Show the arguments and facts with their secrets; audited
      description: "Who may call it: An eligible person."
      parameters:
        - name: id
          in: path
          required: true
          schema:
            type: string
      responses:
        "200":
          description: Done.
          content:
            application/json:
              schema:
                type: object
                properties:
                  args: {}
                  facts:
                    type: object
                required:
                  - args
        default:
          $ref: "#/components/responses/Problem"
  /v1/actions/{id}/claim:
    post:
      operationId: claim
      summary: Take an approved action, and get its grant
      description: "Who may call it: An executor key."
      parameters:
        - name: id
          in: path
          required: true
          schema:
            type: string
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              properties:
                attempt:
                  type: string
                  minLength: 1
                  maxLength: 512
                  pattern: ^\P{Cc}*$
                paths:
                  anyOf:
                    - type: array
                      items:
                        type: object
                        properties:
                          written:
                            type: string
                          kind:
                            type: string
                            enum:
                              - glob
                              - search
                          real:
                            type: array
                            items:
                              type: string
                        required:
                          - written
                          - real
                        additionalProperties: false
                    - type: "null"
              required:
                - attempt
              additionalProperties: false
      responses:
        "200":
          description: Done.
          content:
            application/json:
              schema:
                type: object
                properties:
                  grant:
                    type: string
                    description: An ES256 JWT.
                  action:
                    $ref: "#/components/schemas/Action"
                required:
                  - grant
                  - action
        default:
          $ref: "#/components/responses/Problem"
  /v1/actions/{id}/heartbeat:
    post:
      operationId: heartbeat
      summary: Extend the deadline to report, and hear of a Stop
      description: "Who may call it: The claimant."
      parameters:
        - name: id
          in: path
          required: true
          schema:
            type: string
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              properties:
                attempt:
                  type: string
                  minLength: 1
                  maxLength: 512
                  pattern: ^\P{Cc}*$
              required:
                - attempt
              additionalProperties: false
      responses:
        "200":
          description: Done.
          content:
            application/json:
              schema:
                type: object
                properties:
                  stop:
                    type: boolean
                  expiresAt:
                    anyOf:
                      - type: string
                        format: date-time
                      - type: "null"
                required:
                  - stop
                  - expiresAt
        default:
          $ref: "#/components/responses/Problem"
  /v1/actions/{id}/report:
    post:
      operationId: report
      summary: Say how the run ended
      description: "Who may call it: The claimant."
      parameters:
        - name: id
          in: path
          required: true
          schema:
            type: string
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              properties:
                attempt:
                  type: string
                  minLength: 1
                  maxLength: 512
                  pattern: ^\P{Cc}*$
                outcome:
                  type: string
                  enum:
                    - succeeded
                    - failed
                    - unknown
                result: {}
                returned: {}
              required:
                - attempt
                - outcome
              additionalProperties: false
      responses:
        "200":
          description: Done.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Action"
        default:
          $ref: "#/components/responses/Problem"
  /v1/actions/{id}/appeal:
    post:
      operationId: fileAppeal
      summary: File a person's appeal of a decision that no human took
      description: "Who may call it: Its agent, or an admin."
      parameters:
        - name: id
          in: path
          required: true
          schema:
            type: string
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              properties:
                reason:
                  anyOf:
                    - type: string
                      maxLength: 4000
                    - type: "null"
                requester:
                  type: string
                  minLength: 1
                  maxLength: 512
                  pattern: ^\P{Cc}*$
              required:
                - requester
              additionalProperties: false
      responses:
        "200":
          description: Done.
          content:
            application/json:
              schema:
                type: object
                properties:
                  action:
                    $ref: "#/components/schemas/Action"
                  state:
                    type: string
                    enum:
                      - open
                      - upheld
                      - overturned
                    description: The outcomes speak of the decision.
                  role:
                    type: string
                    description: The role that answers it.
                  filedAt:
                    type: string
                    format: date-time
                  answerBy:
                    type: string
                    format: date-time
                  overdue:
                    type: boolean
                    description: The deadline passed with no answer.
                  requester:
                    description: Left out of lists, and gone after an erasure.
                    type: string
                  reason:
                    description: Left out of lists, and gone after an erasure.
                    type: string
                  answer:
                    type: object
                    properties:
                      by:
                        type: string
                      at:
                        type: string
                        format: date-time
                      reason:
                        description: Left out of lists, and gone after an erasure.
                        type: string
                    required:
                      - by
                      - at
                  causedByYou:
                    description: Your own decision blocked it, so you cannot answer.
                    type: boolean
                  explanation:
                    description: Left out of lists.
                    type: object
                    properties:
                      decision:
                        type: string
                        description: What the gate did.
                      why:
                        type: string
                      rules:
                        type: array
                        items:
                          type: object
                          properties:
                            text:
                              type: string
                            decided:
                              type: boolean
                          required:
                            - text
                            - decided
                        description: The tool's rules and budgets. An agent's key gets only the one that decided.
                      inputs:
                        type: array
                        items:
                          type: object
                          properties:
                            name:
                              type: string
                            value:
                              type: string
                          required:
                            - name
                            - value
                    required:
                      - decision
                      - why
                      - rules
                      - inputs
                  url:
                    description: Where a person answers it.
                    type: string
                required:
                  - action
                  - state
                  - role
                  - filedAt
                  - answerBy
                  - overdue
        default:
          $ref: "#/components/responses/Problem"
    get:
      operationId: getAppeal
      summary: Read an action's appeal, with the decision in plain language
      description: "Who may call it: Its agent; audited for a person who sees the action, an admin or an
        auditor."
      parameters:
        - name: id
          in: path
          required: true
          schema:
            type: string
        - name: locale
          in: query
          required: false
          schema:
            type: string
            enum:
              - en
              - pt-BR
      responses:
        "200":
          description: Done.
          content:
            application/json:
              schema:
                type: object
                properties:
                  action:
                    $ref: "#/components/schemas/Action"
                  state:
                    type: string
                    enum:
                      - open
                      - upheld
                      - overturned
                    description: The outcomes speak of the decision.
                  role:
                    type: string
                    description: The role that answers it.
                  filedAt:
                    type: string
                    format: date-time
                  answerBy:
                    type: string
                    format: date-time
                  overdue:
                    type: boolean
                    description: The deadline passed with no answer.
                  requester:
                    description: Left out of lists, and gone after an erasure.
                    type: string
                  reason:
                    description: Left out of lists, and gone after an erasure.
                    type: string
                  answer:
                    type: object
                    properties:
                      by:
                        type: string
                      at:
                        type: string
                        format: date-time
                      reason:
                        description: Left out of lists, and gone after an erasure.
                        type: string
                    required:
                      - by
                      - at
                  causedByYou:
                    description: Your own decision blocked it, so you cannot answer.
                    type: boolean
                  explanation:
                    description: Left out of lists.
                    type: object
                    properties:
                      decision:
                        type: string
                        description: What the gate did.
                      why:
                        type: string
                      rules:
                        type: array
                        items:
                          type: object
                          properties:
                            text:
                              type: string
                            decided:
                              type: boolean
                          required:
                            - text
                            - decided
                        description: The tool's rules and budgets. An agent's key gets only the one that decided.
                      inputs:
                        type: array
                        items:
                          type: object
                          properties:
                            name:
                              type: string
                            value:
                              type: string
                          required:
                            - name
                            - value
                    required:
                      - decision
                      - why
                      - rules
                      - inputs
                  url:
                    description: Where a person answers it.
                    type: string
                required:
                  - action
                  - state
                  - role
                  - filedAt
                  - answerBy
                  - overdue
        default:
          $ref: "#/components/responses/Problem"
  /v1/appeals:
    get:
      operationId: appeals
      summary: List open appeals by deadline, or answered ones
      description: "Who may call it: Any credential but an executor's, in its own scope."
      parameters:
        - name: state
          in: query
          required: false
          schema:
            default: open
            type: string
            enum:
              - open
              - answered
        - name: limit
          in: query
          required: false
          schema:
            default: 50
            type: integer
            minimum: 1
            maximum: 200
        - name: cursor
          in: query
          required: false
          schema:
            type: string
            pattern: ^\d{1,16}-\d{1,15}$
      responses:
        "200":
          description: Done.
          content:
            application/json:
              schema:
                type: object
                properties:
                  items:
                    type: array
                    items:
                      type: object
                      properties:
                        action:
                          $ref: "#/components/schemas/Action"
                        state:
                          type: string
                          enum:
                            - open
                            - upheld
                            - overturned
                          description: The outcomes speak of the decision.
                        role:
                          type: string
                          description: The role that answers it.
                        filedAt:
                          type: string
                          format: date-time
                        answerBy:
                          type: string
                          format: date-time
                        overdue:
                          type: boolean
                          description: The deadline passed with no answer.
                        requester:
                          description: Left out of lists, and gone after an erasure.
                          type: string
                        reason:
                          description: Left out of lists, and gone after an erasure.
                          type: string
                        answer:
                          type: object
                          properties:
                            by:
                              type: string
                            at:
                              type: string
                              format: date-time
                            reason:
                              description: Left out of lists, and gone after an erasure.
                              type: string
                          required:
                            - by
                            - at
                        causedByYou:
                          description: Your own decision blocked it, so you cannot answer.
                          type: boolean
                        explanation:
                          description: Left out of lists.
                          type: object
                          properties:
                            decision:
                              type: string
                              description: What the gate did.
                            why:
                              type: string
                            rules:
                              type: array
                              items:
                                type: object
                                properties:
                                  text:
                                    type: string
                                  decided:
                                    type: boolean
                                required:
                                  - text
                                  - decided
                              description: The tool's rules and budgets. An agent's key gets only the one that decided.
                            inputs:
                              type: array
                              items:
                                type: object
                                properties:
                                  name:
                                    type: string
                                  value:
                                    type: string
                                required:
                                  - name
                                  - value
                          required:
                            - decision
                            - why
                            - rules
                            - inputs
                        url:
                          description: Where a person answers it.
                          type: string
                      required:
                        - action
                        - state
                        - role
                        - filedAt
                        - answerBy
                        - overdue
                  next:
                    type:
                      - string
                      - "null"
                required:
                  - items
                  - next
        default:
          $ref: "#/components/responses/Problem"
  /v1/actions/{id}/appeal/answer:
    post:
      operationId: answerAppeal
      summary: Uphold or overturn the decision; nothing runs
      description: "Who may call it: A person with the appeal's role, other than its requester, the
        action's user and whoever caused the block."
      parameters:
        - name: id
          in: path
          required: true
          schema:
            type: string
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              properties:
                outcome:
                  type: string
                  enum:
                    - upheld
                    - overturned
                reason:
                  type: string
                  minLength: 1
                  maxLength: 4000
              required:
                - outcome
                - reason
              additionalProperties: false
      responses:
        "200":
          description: Done.
          content:
            application/json:
              schema:
                type: object
                properties:
                  action:
                    $ref: "#/components/schemas/Action"
                  state:
                    type: string
                    enum:
                      - open
                      - upheld
                      - overturned
                    description: The outcomes speak of the decision.
                  role:
                    type: string
                    description: The role that answers it.
                  filedAt:
                    type: string
                    format: date-time
                  answerBy:
                    type: string
                    format: date-time
                  overdue:
                    type: boolean
                    description: The deadline passed with no answer.
                  requester:
                    description: Left out of lists, and gone after an erasure.
                    type: string
                  reason:
                    description: Left out of lists, and gone after an erasure.
                    type: string
                  answer:
                    type: object
                    properties:
                      by:
                        type: string
                      at:
                        type: string
                        format: date-time
                      reason:
                        description: Left out of lists, and gone after an erasure.
                        type: string
                    required:
                      - by
                      - at
                  causedByYou:
                    description: Your own decision blocked it, so you cannot answer.
                    type: boolean
                  explanation:
                    description: Left out of lists.
                    type: object
                    properties:
                      decision:
                        type: string
                        description: What the gate did.
                      why:
                        type: string
                      rules:
                        type: array
                        items:
                          type: object
                          properties:
                            text:
                              type: string
                            decided:
                              type: boolean
                          required:
                            - text
                            - decided
                        description: The tool's rules and budgets. An agent's key gets only the one that decided.
                      inputs:
                        type: array
                        items:
                          type: object
                          properties:
                            name:
                              type: string
                            value:
                              type: string
                          required:
                            - name
                            - value
                    required:
                      - decision
                      - why
                      - rules
                      - inputs
                  url:
                    description: Where a person answers it.
                    type: string
                required:
                  - action
                  - state
                  - role
                  - filedAt
                  - answerBy
                  - overdue
        default:
          $ref: "#/components/responses/Problem"
  /v1/standing:
    get:
      operationId: standing
      summary: List the standing approvals in force, and their use
      description: "Who may call it: Any credential, in its own scope."
      parameters:
        - name: limit
          in: query
          required: false
          schema:
            default: 200
            type: integer
            minimum: 1
            maximum: 200
        - name: cursor
          in: query
          required: false
          schema:
            type: string
            minLength: 1
            maxLength: 512
            pattern: ^\P{Cc}*$
      responses:
        "200":
          description: Done.
          content:
            application/json:
              schema:
                type: object
                properties:
                  items:
                    type: array
                    items:
                      type: object
                      properties:
                        id:
                          type: string
                        agent:
                          type: string
                        tool:
                          type: string
                        by:
                          type: string
                        for:
                          type: string
                          enum:
                            - run
                            - agent
                        covers:
                          type: string
                        calls:
                          type: integer
                          minimum: 0
                          maximum: 9007199254740991
                        amount:
                          type: object
                          properties:
                            minor:
                              type: integer
                              minimum: -9007199254740991
                              maximum: 9007199254740991
                            currency:
                              type: string
                          required:
                            - minor
                            - currency
                        used:
                          type: object
                          properties:
                            calls:
                              type: integer
                              minimum: 0
                              maximum: 9007199254740991
                            amount:
                              type: object
                              properties:
                                minor:
                                  type: integer
                                  minimum: -9007199254740991
                                  maximum: 9007199254740991
                                currency:
                                  type: string
                              required:
                                - minor
                                - currency
                          required:
                            - calls
                        action:
                          $ref: "#/components/schemas/Action"
                        createdAt:
                          type: string
                          format: date-time
                        expiresAt:
                          type: string
                          format: date-time
                      required:
                        - id
                        - agent
                        - tool
                        - by
                        - for
                        - covers
                        - calls
                        - used
                        - action
                        - createdAt
                        - expiresAt
                  next:
                    type:
                      - string
                      - "null"
                required:
                  - items
                  - next
        default:
          $ref: "#/components/responses/Problem"
  /v1/standing/{id}:
    delete:
      operationId: revokeStanding
      summary: End a standing approval
      description: "Who may call it: An eligible person, or an admin."
      parameters:
        - name: id
          in: path
          required: true
          schema:
            type: string
      responses:
        "204":
          description: Done.
        default:
          $ref: "#/components/responses/Problem"
  /v1/holds:
    get:
      operationId: holds
      summary: List the holds in force
      description: "Who may call it: Any credential, in its own scope."
      parameters:
        - name: limit
          in: query
          required: false
          schema:
            default: 200
            type: integer
            minimum: 1
            maximum: 200
        - name: cursor
          in: query
          required: false
          schema:
            type: string
            minLength: 1
            maxLength: 512
            pattern: ^\P{Cc}*$
        - name: order
          in: query
          required: false
          schema:
            default: oldest
            type: string
            enum:
              - newest
              - oldest
      responses:
        "200":
          description: Done.
          content:
            application/json:
              schema:
                type: object
                properties:
                  items:
                    type: array
                    items:
                      $ref: "#/components/schemas/Hold"
                  next:
                    type:
                      - string
                      - "null"
                required:
                  - items
                  - next
        default:
          $ref: "#/components/responses/Problem"
  /v1/holds/{id}/lift:
    post:
      operationId: liftHold
      summary: Lift a hold
      description: "Who may call it: An eligible person, or an admin."
      parameters:
        - name: id
          in: path
          required: true
          schema:
            type: string
      requestBody:
        required: false
        content:
          application/json:
            schema:
              type: object
              properties:
                reason:
                  anyOf:
                    - type: string
                      maxLength: 4000
                    - type: "null"
              additionalProperties: false
      responses:
        "204":
          description: Done.
        default:
          $ref: "#/components/responses/Problem"
  /v1/freezes:
    get:
      operationId: freezes
      summary: List the freezes in force
      description: "Who may call it: Any credential, in its own scope."
      parameters:
        - name: limit
          in: query
          required: false
          schema:
            default: 200
            type: integer
            minimum: 1
            maximum: 200
        - name: cursor
          in: query
          required: false
          schema:
            type: string
            minLength: 1
            maxLength: 512
            pattern: ^\P{Cc}*$
      responses:
        "200":
          description: Done.
          content:
            application/json:
              schema:
                type: object
                properties:
                  items:
                    type: array
                    items:
                      $ref: "#/components/schemas/Freeze"
                  next:
                    type:
                      - string
                      - "null"
                required:
                  - items
                  - next
        default:
          $ref: "#/components/responses/Problem"
    post:
      operationId: freeze
      summary: Freeze a run, an agent or the whole tenant
      description: "Who may call it: A reviewer; for the whole tenant, an admin."
      parameters: []
      requestBody:
        required: false
        content:
          application/json:
            schema:
              type: object
              properties:
                agent:
                  anyOf:
                    - type: string
                      minLength: 1
                      maxLength: 512
                      pattern: ^\P{Cc}*$
                    - type: "null"
                run:
                  anyOf:
                    - type: string
                      minLength: 1
                      maxLength: 512
                      pattern: ^\P{Cc}*$
                    - type: "null"
                reason:
                  anyOf:
                    - type: string
                      maxLength: 4000
                    - type: "null"
              additionalProperties: false
      responses:
        "200":
          description: Done.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Freeze"
        default:
          $ref: "#/components/responses/Problem"
  /v1/freezes/{id}:
    delete:
      operationId: unfreeze
      summary: End a freeze
      description: "Who may call it: Whoever placed it, or an admin."
      parameters:
        - name: id
          in: path
          required: true
          schema:
            type: string
      responses:
        "204":
          description: Done.
        default:
          $ref: "#/components/responses/Problem"
  /v1/people:
    get:
      operationId: people
      summary: List the tenant's people
      description: "Who may call it: An admin or an auditor."
      parameters:
        - name: limit
          in: query
          required: false
          schema:
            default: 200
            type: integer
            minimum: 1
            maximum: 200
        - name: cursor
          in: query
          required: false
          schema:
            type: string
            minLength: 1
            maxLength: 512
            pattern: ^\P{Cc}*$
      responses:
        "200":
          description: Done.
          content:
            application/json:
              schema:
                type: object
                properties:
                  items:
                    type: array
                    items:
                      $ref: "#/components/schemas/Person"
                  next:
                    type:
                      - string
                      - "null"
                required:
                  - items
                  - next
        default:
          $ref: "#/components/responses/Problem"
    post:
      operationId: addPerson
      summary: Add a person
      description: "Who may call it: An admin."
      parameters: []
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              properties:
                locale:
                  type: string
                  enum:
                    - en
                    - pt-BR
                timeZone:
                  type: string
                away:
                  type: boolean
                email:
                  type: string
                  maxLength: 254
                roles:
                  maxItems: 100
                  type: array
                  items:
                    type: string
                    minLength: 1
                    maxLength: 100
                    pattern: ^\P{C}*$
              required:
                - email
                - roles
              additionalProperties: false
      responses:
        "200":
          description: Done.
          content:
            application/json:
              schema:
                type: object
                properties:
                  id:
                    type: string
                  tenant:
                    type: string
                  email:
                    type: string
                  roles:
                    type: array
                    items:
                      type: string
                  locale:
                    type: string
                    enum:
                      - en
                      - pt-BR
                  timeZone:
                    type: string
                  away:
                    type: boolean
                  removed:
                    type: boolean
                  pending:
                    description: The change waits for approval in this action.
                    $ref: "#/components/schemas/Action"
                required:
                  - id
                  - tenant
                  - email
                  - roles
        default:
          $ref: "#/components/responses/Problem"
  /v1/people/{email}:
    patch:
      operationId: changePerson
      summary: Change a person's roles, language, time zone or absence
      description: "Who may call it: An admin."
      parameters:
        - name: email
          in: path
          required: true
          schema:
            type: string
      requestBody:
        required: false
        content:
          application/json:
            schema:
              type: object
              properties:
                locale:
                  type: string
                  enum:
                    - en
                    - pt-BR
                timeZone:
                  type: string
                away:
                  type: boolean
                roles:
                  maxItems: 100
                  type: array
                  items:
                    type: string
                    minLength: 1
                    maxLength: 100
                    pattern: ^\P{C}*$
                ifRoles:
                  maxItems: 100
                  type: array
                  items:
                    type: string
                    minLength: 1
                    maxLength: 100
                    pattern: ^\P{C}*$
              additionalProperties: false
      responses:
        "200":
          description: Done.
          content:
            application/json:
              schema:
                type: object
                properties:
                  id:
                    type: string
                  tenant:
                    type: string
                  email:
                    type: string
                  roles:
                    type: array
                    items:
                      type: string
                  locale:
                    type: string
                    enum:
                      - en
                      - pt-BR
                  timeZone:
                    type: string
                  away:
                    type: boolean
                  removed:
                    type: boolean
                  pending:
                    description: The change waits for approval in this action.
                    $ref: "#/components/schemas/Action"
                required:
                  - id
                  - tenant
                  - email
                  - roles
        default:
          $ref: "#/components/responses/Problem"
    delete:
      operationId: removePerson
      summary: Remove a person
      description: "Who may call it: An admin."
      parameters:
        - name: email
          in: path
          required: true
          schema:
            type: string
      responses:
        "204":
          description: Done.
        default:
          $ref: "#/components/responses/Problem"
  /v1/people/{email}/tokens:
    delete:
      operationId: revokeTokens
      summary: End every token, link and sign-in of a person
      description: "Who may call it: That person, or an admin."
      parameters:
        - name: email
          in: path
          required: true
          schema:
            type: string
      responses:
        "204":
          description: Done.
        default:
          $ref: "#/components/responses/Problem"
  /v1/preferences:
    patch:
      operationId: setPreferences
      summary: Set one's own language, time zone and absence
      description: "Who may call it: A person."
      parameters: []
      requestBody:
        required: false
        content:
          application/json:
            schema:
              type: object
              properties:
                locale:
                  type: string
                  enum:
                    - en
                    - pt-BR
                timeZone:
                  type: string
                away:
                  type: boolean
              additionalProperties: false
      responses:
        "200":
          description: Done.
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Person"
        default:
          $ref: "#/components/responses/Problem"
  /v1/keys:
    get:
      operationId: keys
      summary: List the tenant's keys
      description: "Who may call it: An admin or an auditor."
      parameters:
        - name: limit
          in: query
          required: false
          schema:
            default: 200
            type: integer
            minimum: 1
            maximum: 200
        - name: cursor
          in: query
          required: false
          schema:
            type: string
            minLength: 1
            maxLength: 512
            pattern: ^\P{Cc}*$
      responses:
        "200":
          description: Done.
          content:
            application/json:
              schema:
                type: object
                properties:
                  items:
                    type: array
                    items:
                      $ref: "#/components/schemas/Key"
                  next:
                    type:
                      - string
                      - "null"
                required:
                  - items
                  - next
        default:
          $ref: "#/components/responses/Problem"
    post:
      operationId: createKey
      summary: Create a key
      description: "Who may call it: An admin."
      parameters: []
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              properties:
                name:
                  type: string
                  minLength: 1
                  maxLength: 100
                  pattern: ^\P{C}*$
                roles:
                  minItems: 1
                  type: array
                  items:
                    type: string
                    enum:
                      - agent
                      - executor
                      - attest
                      - admin
                      - auditor
                tools:
                  minItems: 1
                  type: array
                  items:
                    type: string
                    minLength: 1
                    maxLength: 100
                    pattern: ^\P{C}*$
              required:
                - name
                - roles
              additionalProperties: false
      responses:
        "200":
          description: Done.
          content:
            application/json:
              schema:
                type: object
                properties:
                  pending:
                    description: The change waits for approval in this action.
                    $ref: "#/components/schemas/Action"
                  id:
                    type: string
                  name:
                    type: string
                  roles:
                    type: array
                    items:
                      type: string
                      enum:
                        - agent
                        - executor
                        - attest
                        - admin
                        - auditor
                  tools:
                    type: array
                    items:
                      type: string
                  createdAt:
                    type: string
                    format: date-time
                  revokedAt:
                    type: string
                    format: date-time
                  key:
                    type: string
                    description: Shown this once.
                required:
                  - id
                  - name
                  - roles
                  - createdAt
                  - key
        default:
          $ref: "#/components/responses/Problem"
  /v1/keys/{id}:
    delete:
      operationId: revokeKey
      summary: Revoke a key
      description: "Who may call it: An admin."
      parameters:
        - name: id
          in: path
          required: true
          schema:
            type: string
      responses:
        "204":
          description: Done.
        default:
          $ref: "#/components/responses/Problem"
  /v1/policy:
    get:
      operationId: getPolicy
      summary: Read the active policy, or an earlier one
      description: "Who may call it: An admin or an auditor."
      parameters:
        - name: hash
          in: query
          required: false
          schema:
            type: string
            pattern: ^[\da-f]{4,64}$
      responses:
        "200":
          description: Done.
          content:
            application/json:
              schema:
                type: object
                properties:
                  hash:
                    type: string
                  active:
                    type: boolean
                  document:
                    type: object
                  excerpt:
                    description: It has only what applies to the caller's tenant.
                    type: boolean
                    const: true
                required:
                  - hash
                  - active
                  - document
        default:
          $ref: "#/components/responses/Problem"
    put:
      operationId: putPolicy
      summary: Activate a policy; under `administration` a looser one waits
      description: "Who may call it: An admin of the tenant `default`."
      parameters: []
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              properties:
                reason:
                  anyOf:
                    - type: string
                      maxLength: 4000
                    - type: "null"
                document:
                  description: "Self-contained: with its schemas inline, and absolute `under` roots."
                  type: object
                replaces:
                  description: If another policy is active by now, nothing changes.
                  type: string
                  pattern: ^[\da-f]{4,64}$
              required:
                - document
              additionalProperties: false
      responses:
        "200":
          description: Done.
          content:
            application/json:
              schema:
                type: object
                properties:
                  hash:
                    type: string
                  active:
                    type: boolean
                  pending:
                    description: The change waits for approval in this action.
                    $ref: "#/components/schemas/Action"
                required:
                  - hash
                  - active
        default:
          $ref: "#/components/responses/Problem"
  /v1/policy/history:
    get:
      operationId: policyHistory
      summary: List the policy's versions, with who, when and why
      description: "Who may call it: An admin or an auditor."
      parameters:
        - name: limit
          in: query
          required: false
          schema:
            default: 20
            type: integer
            minimum: 1
            maximum: 200
        - name: cursor
          in: query
          required: false
          schema:
            type: string
            pattern: ^\d{1,16}(?:-\d{1,15})?$
      responses:
        "200":
          description: Done.
          content:
            application/json:
              schema:
                type: object
                properties:
                  items:
                    type: array
                    items:
                      type: object
                      properties:
                        hash:
                          type: string
                        previous:
                          type: string
                        at:
                          type: string
                          format: date-time
                        by:
                          type: string
                        reason:
                          type: string
                        rollback:
                          type: boolean
                        action:
                          description: The action in which it waited.
                          type: string
                        approvedBy:
                          type: array
                          items:
                            type: string
                        override:
                          description: Why the data folder's owner applied it unapproved.
                          type: string
                        looser:
                          type: array
                          items:
                            type: string
                        changes:
                          type: array
                          items:
                            type: string
                          description: Each of `diff` in the reader's words.
                        diff:
                          type: array
                          items:
                            type: object
                            properties:
                              at:
                                type: string
                              was:
                                type: string
                              now:
                                type: string
                            required:
                              - at
                      required:
                        - hash
                        - at
                        - rollback
                        - approvedBy
                        - looser
                        - changes
                        - diff
                  next:
                    type:
                      - string
                      - "null"
                required:
                  - items
                  - next
        default:
          $ref: "#/components/responses/Problem"
  /v1/policy/rollback:
    post:
      operationId: rollBackPolicy
      summary: Activate an earlier policy again
      description: "Who may call it: An admin of the tenant `default`."
      parameters: []
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              properties:
                reason:
                  anyOf:
                    - type: string
                      maxLength: 4000
                    - type: "null"
                hash:
                  type: string
                  pattern: ^[\da-f]{4,64}$
              required:
                - hash
              additionalProperties: false
      responses:
        "200":
          description: Done.
          content:
            application/json:
              schema:
                type: object
                properties:
                  hash:
                    type: string
                  active:
                    type: boolean
                  pending:
                    description: The change waits for approval in this action.
                    $ref: "#/components/schemas/Action"
                required:
                  - hash
                  - active
        default:
          $ref: "#/components/responses/Problem"
  /v1/events:
    get:
      operationId: events
      summary: Follow changes to actions; the stream has no history, so list after connecting
      description: "Who may call it: Any credential, in its own scope."
      parameters: []
      responses:
        "200":
          description: Done.
          content:
            text/event-stream:
              schema:
                type: string
                description: Server-sent events, each with `{ seq, event, action }` as data.
        default:
          $ref: "#/components/responses/Problem"
  /v1/audit/export:
    get:
      operationId: exportAudit
      summary: Export the audit log, with personal data withheld unless asked for
      description: "Who may call it: An admin or an auditor, for their own tenant."
      parameters:
        - name: personal
          in: query
          required: false
          schema:
            type: string
            enum:
              - "true"
              - "false"
      responses:
        "200":
          description: Done.
          content:
            application/x-ndjson:
              schema:
                type: string
                description: One JSON line for each entry.
        default:
          $ref: "#/components/responses/Problem"
  /v1/audit/checkpoint:
    get:
      operationId: checkpoint
      summary: Sign the audit log's present head; keep the reply away from the gate
      description: "Who may call it: An admin or an auditor, for their own tenant."
      parameters: []
      responses:
        "200":
          description: Done.
          content:
            application/json:
              schema:
                type: object
                properties:
                  checkpoint:
                    type: string
                required:
                  - checkpoint
        default:
          $ref: "#/components/responses/Problem"
  /v1/report:
    get:
      operationId: oversight
      summary: Report what reviewers did with the asks of a period, and what needs attention
      description: "Who may call it: An admin or an auditor, for their own tenant."
      parameters:
        - name: since
          in: query
          required: false
          schema:
            description: A date, a time, or an age such as 30d. By default 90d.
            type: string
            maxLength: 100
        - name: until
          in: query
          required: false
          schema:
            description: A date is included.
            type: string
            maxLength: 100
        - name: quarter
          in: query
          required: false
          schema:
            description: Such as 2026-Q4, instead of since and until.
            type: string
            maxLength: 100
        - name: locale
          in: query
          required: false
          schema:
            type: string
            enum:
              - en
              - pt-BR
        - name: anonymous
          in: query
          required: false
          schema:
            description: Name reviewers by their opaque ids.
            type: string
            enum:
              - "true"
              - "false"
      responses:
        "200":
          description: Done.
          content:
            application/json:
              schema:
                type: object
                properties:
                  since:
                    type: string
                    format: date-time
                  until:
                    type: string
                    format: date-time
                  total:
                    type: object
                    properties:
                      approved:
                        type: integer
                        minimum: 0
                        maximum: 9007199254740991
                      edited:
                        type: integer
                        minimum: 0
                        maximum: 9007199254740991
                      rejected:
                        type: integer
                        minimum: 0
                        maximum: 9007199254740991
                      expired:
                        type: integer
                        minimum: 0
                        maximum: 9007199254740991
                      name:
                        type: string
                      rates:
                        anyOf:
                          - type: object
                            properties:
                              approved:
                                type: number
                              edited:
                                type: number
                              rejected:
                                type: number
                              expired:
                                type: number
                            required:
                              - approved
                              - edited
                              - rejected
                              - expired
                          - type: "null"
                      timeToDecide:
                        anyOf:
                          - type: object
                            properties:
                              median:
                                type: integer
                                minimum: 0
                                maximum: 9007199254740991
                              p90:
                                type: integer
                                minimum: 0
                                maximum: 9007199254740991
                            required:
                              - median
                              - p90
                          - type: "null"
                        description: In milliseconds.
                      allowed:
                        type: integer
                        minimum: 0
                        maximum: 9007199254740991
                      observed:
                        type: integer
                        minimum: 0
                        maximum: 9007199254740991
                      asked:
                        type: integer
                        minimum: 0
                        maximum: 9007199254740991
                      blocked:
                        type: integer
                        minimum: 0
                        maximum: 9007199254740991
                    required:
                      - approved
                      - edited
                      - rejected
                      - expired
                      - name
                      - rates
                      - timeToDecide
                      - allowed
                      - observed
                      - asked
                      - blocked
                  tools:
                    type: array
                    items:
                      type: object
                      properties:
                        approved:
                          type: integer
                          minimum: 0
                          maximum: 9007199254740991
                        edited:
                          type: integer
                          minimum: 0
                          maximum: 9007199254740991
                        rejected:
                          type: integer
                          minimum: 0
                          maximum: 9007199254740991
                        expired:
                          type: integer
                          minimum: 0
                          maximum: 9007199254740991
                        name:
                          type: string
                        rates:
                          anyOf:
                            - type: object
                              properties:
                                approved:
                                  type: number
                                edited:
                                  type: number
                                rejected:
                                  type: number
                                expired:
                                  type: number
                              required:
                                - approved
                                - edited
                                - rejected
                                - expired
                            - type: "null"
                        timeToDecide:
                          anyOf:
                            - type: object
                              properties:
                                median:
                                  type: integer
                                  minimum: 0
                                  maximum: 9007199254740991
                                p90:
                                  type: integer
                                  minimum: 0
                                  maximum: 9007199254740991
                              required:
                                - median
                                - p90
                            - type: "null"
                          description: In milliseconds.
                        allowed:
                          type: integer
                          minimum: 0
                          maximum: 9007199254740991
                        observed:
                          type: integer
                          minimum: 0
                          maximum: 9007199254740991
                        asked:
                          type: integer
                          minimum: 0
                          maximum: 9007199254740991
                        blocked:
                          type: integer
                          minimum: 0
                          maximum: 9007199254740991
                      required:
                        - approved
                        - edited
                        - rejected
                        - expired
                        - name
                        - rates
                        - timeToDecide
                        - allowed
                        - observed
                        - asked
                        - blocked
                  classes:
                    type: array
                    items:
                      type: object
                      properties:
                        approved:
                          type: integer
                          minimum: 0
                          maximum: 9007199254740991
                        edited:
                          type: integer
                          minimum: 0
                          maximum: 9007199254740991
                        rejected:
                          type: integer
                          minimum: 0
                          maximum: 9007199254740991
                        expired:
                          type: integer
                          minimum: 0
                          maximum: 9007199254740991
                        name:
                          type: string
                        rates:
                          anyOf:
                            - type: object
                              properties:
                                approved:
                                  type: number
                                edited:
                                  type: number
                                rejected:
                                  type: number
                                expired:
                                  type: number
                              required:
                                - approved
                                - edited
                                - rejected
                                - expired
                            - type: "null"
                        timeToDecide:
                          anyOf:
                            - type: object
                              properties:
                                median:
                                  type: integer
                                  minimum: 0
                                  maximum: 9007199254740991
                                p90:
                                  type: integer
                                  minimum: 0
                                  maximum: 9007199254740991
                              required:
                                - median
                                - p90
                            - type: "null"
                          description: In milliseconds.
                        allowed:
                          type: integer
                          minimum: 0
                          maximum: 9007199254740991
                        observed:
                          type: integer
                          minimum: 0
                          maximum: 9007199254740991
                        asked:
                          type: integer
                          minimum: 0
                          maximum: 9007199254740991
                        blocked:
                          type: integer
                          minimum: 0
                          maximum: 9007199254740991
                      required:
                        - approved
                        - edited
                        - rejected
                        - expired
                        - name
                        - rates
                        - timeToDecide
                        - allowed
                        - observed
                        - asked
                        - blocked
                  tenants:
                    type: array
                    items:
                      type: object
                      properties:
                        approved:
                          type: integer
                          minimum: 0
                          maximum: 9007199254740991
                        edited:
                          type: integer
                          minimum: 0
                          maximum: 9007199254740991
                        rejected:
                          type: integer
                          minimum: 0
                          maximum: 9007199254740991
                        expired:
                          type: integer
                          minimum: 0
                          maximum: 9007199254740991
                        name:
                          type: string
                        rates:
                          anyOf:
                            - type: object
                              properties:
                                approved:
                                  type: number
                                edited:
                                  type: number
                                rejected:
                                  type: number
                                expired:
                                  type: number
                              required:
                                - approved
                                - edited
                                - rejected
                                - expired
                            - type: "null"
                        timeToDecide:
                          anyOf:
                            - type: object
                              properties:
                                median:
                                  type: integer
                                  minimum: 0
                                  maximum: 9007199254740991
                                p90:
                                  type: integer
                                  minimum: 0
                                  maximum: 9007199254740991
                              required:
                                - median
                                - p90
                            - type: "null"
                          description: In milliseconds.
                        allowed:
                          type: integer
                          minimum: 0
                          maximum: 9007199254740991
                        observed:
                          type: integer
                          minimum: 0
                          maximum: 9007199254740991
                        asked:
                          type: integer
                          minimum: 0
                          maximum: 9007199254740991
                        blocked:
                          type: integer
                          minimum: 0
                          maximum: 9007199254740991
                      required:
                        - approved
                        - edited
                        - rejected
                        - expired
                        - name
                        - rates
                        - timeToDecide
                        - allowed
                        - observed
                        - asked
                        - blocked
                  queues:
                    type: array
                    items:
                      type: object
                      properties:
                        approved:
                          type: integer
                          minimum: 0
                          maximum: 9007199254740991
                        edited:
                          type: integer
                          minimum: 0
                          maximum: 9007199254740991
                        rejected:
                          type: integer
                          minimum: 0
                          maximum: 9007199254740991
                        expired:
                          type: integer
                          minimum: 0
                          maximum: 9007199254740991
                        name:
                          type: string
                        rates:
                          anyOf:
                            - type: object
                              properties:
                                approved:
                                  type: number
                                edited:
                                  type: number
                                rejected:
                                  type: number
                                expired:
                                  type: number
                              required:
                                - approved
                                - edited
                                - rejected
                                - expired
                            - type: "null"
                        timeToDecide:
                          anyOf:
                            - type: object
                              properties:
                                median:
                                  type: integer
                                  minimum: 0
                                  maximum: 9007199254740991
                                p90:
                                  type: integer
                                  minimum: 0
                                  maximum: 9007199254740991
                              required:
                                - median
                                - p90
                            - type: "null"
                          description: In milliseconds.
                        allowed:
                          type: integer
                          minimum: 0
                          maximum: 9007199254740991
                        observed:
                          type: integer
                          minimum: 0
                          maximum: 9007199254740991
                        asked:
                          type: integer
                          minimum: 0
                          maximum: 9007199254740991
                        blocked:
                          type: integer
                          minimum: 0
                          maximum: 9007199254740991
                      required:
                        - approved
                        - edited
                        - rejected
                        - expired
                        - name
                        - rates
                        - timeToDecide
                        - allowed
                        - observed
                        - asked
                        - blocked
                  reviewers:
                    type: array
                    items:
                      type: object
                      properties:
                        approved:
                          type: integer
                          minimum: 0
                          maximum: 9007199254740991
                        edited:
                          type: integer
                          minimum: 0
                          maximum: 9007199254740991
                        rejected:
                          type: integer
                          minimum: 0
                          maximum: 9007199254740991
                        expired:
                          type: integer
                          minimum: 0
                          maximum: 9007199254740991
                        name:
                          type: string
                        rates:
                          anyOf:
                            - type: object
                              properties:
                                approved:
                                  type: number
                                edited:
                                  type: number
                                rejected:
                                  type: number
                                expired:
                                  type: number
                              required:
                                - approved
                                - edited
                                - rejected
                                - expired
                            - type: "null"
                        timeToDecide:
                          anyOf:
                            - type: object
                              properties:
                                median:
                                  type: integer
                                  minimum: 0
                                  maximum: 9007199254740991
                                p90:
                                  type: integer
                                  minimum: 0
                                  maximum: 9007199254740991
                              required:
                                - median
                                - p90
                            - type: "null"
                          description: In milliseconds.
                        caught:
                          type: integer
                          minimum: 0
                          maximum: 9007199254740991
                        missed:
                          type: integer
                          minimum: 0
                          maximum: 9007199254740991
                        hasty:
                          type: integer
                          minimum: 0
                          maximum: 9007199254740991
                      required:
                        - approved
                        - edited
                        - rejected
                        - expired
                        - name
                        - rates
                        - timeToDecide
                        - caught
                        - missed
                        - hasty
                  trend:
                    type: object
                    properties:
                      days:
                        type: integer
                        minimum: 0
                        maximum: 9007199254740991
                      points:
                        type: array
                        items:
                          type: object
                          properties:
                            approved:
                              type: integer
                              minimum: 0
                              maximum: 9007199254740991
                            edited:
                              type: integer
                              minimum: 0
                              maximum: 9007199254740991
                            rejected:
                              type: integer
                              minimum: 0
                              maximum: 9007199254740991
                            expired:
                              type: integer
                              minimum: 0
                              maximum: 9007199254740991
                            start:
                              type: string
                              format: date-time
                          required:
                            - approved
                            - edited
                            - rejected
                            - expired
                            - start
                    required:
                      - days
                      - points
                  waits:
                    type: array
                    items:
                      type: object
                      properties:
                        below:
                          anyOf:
                            - type: integer
                              minimum: 0
                              maximum: 9007199254740991
                            - type: "null"
                        decisions:
                          type: integer
                          minimum: 0
                          maximum: 9007199254740991
                      required:
                        - below
                        - decisions
                  drills:
                    type: object
                    properties:
                      caught:
                        type: integer
                        minimum: 0
                        maximum: 9007199254740991
                      missed:
                        type: integer
                        minimum: 0
                        maximum: 9007199254740991
                      expired:
                        type: integer
                        minimum: 0
                        maximum: 9007199254740991
                      catchRate:
                        type:
                          - number
                          - "null"
                    required:
                      - caught
                      - missed
                      - expired
                      - catchRate
                  incidents:
                    type: object
                    properties:
                      count:
                        type: integer
                        minimum: 0
                        maximum: 9007199254740991
                      items:
                        type: array
                        items:
                          type: object
                          properties:
                            action:
                              type: string
                            tool:
                              type: string
                            unattended:
                              type: boolean
                            markedAt:
                              type: string
                              format: date-time
                          required:
                            - action
                            - tool
                            - unattended
                            - markedAt
                    required:
                      - count
                      - items
                  flags:
                    type: array
                    items:
                      type: object
                      properties:
                        code:
                          type: string
                        subject:
                          type: string
                        message:
                          type: string
                      required:
                        - code
                        - subject
                        - message
                      additionalProperties: {}
                required:
                  - since
                  - until
                  - total
                  - tools
                  - classes
                  - tenants
                  - queues
                  - reviewers
                  - trend
                  - waits
                  - drills
                  - incidents
                  - flags
        default:
          $ref: "#/components/responses/Problem"
  /v1/report.html:
    get:
      operationId: oversightHtml
      summary: Export the oversight report as HTML
      description: "Who may call it: An admin or an auditor, for their own tenant."
      parameters:
        - name: since
          in: query
          required: false
          schema:
            description: A date, a time, or an age such as 30d. By default 90d.
            type: string
            maxLength: 100
        - name: until
          in: query
          required: false
          schema:
            description: A date is included.
            type: string
            maxLength: 100
        - name: quarter
          in: query
          required: false
          schema:
            description: Such as 2026-Q4, instead of since and until.
            type: string
            maxLength: 100
        - name: locale
          in: query
          required: false
          schema:
            type: string
            enum:
              - en
              - pt-BR
        - name: anonymous
          in: query
          required: false
          schema:
            description: Name reviewers by their opaque ids.
            type: string
            enum:
              - "true"
              - "false"
      responses:
        "200":
          description: Done.
          content:
            text/html:
              schema:
                type: string
        default:
          $ref: "#/components/responses/Problem"
  /v1/report.csv:
    get:
      operationId: oversightCsv
      summary: Export the oversight report as CSV
      description: "Who may call it: An admin or an auditor, for their own tenant."
      parameters:
        - name: since
          in: query
          required: false
          schema:
            description: A date, a time, or an age such as 30d. By default 90d.
            type: string
            maxLength: 100
        - name: until
          in: query
          required: false
          schema:
            description: A date is included.
            type: string
            maxLength: 100
        - name: quarter
          in: query
          required: false
          schema:
            description: Such as 2026-Q4, instead of since and until.
            type: string
            maxLength: 100
        - name: locale
          in: query
          required: false
          schema:
            type: string
            enum:
              - en
              - pt-BR
        - name: anonymous
          in: query
          required: false
          schema:
            description: Name reviewers by their opaque ids.
            type: string
            enum:
              - "true"
              - "false"
      responses:
        "200":
          description: Done.
          content:
            text/csv:
              schema:
                type: string
        default:
          $ref: "#/components/responses/Problem"
  /v1/drills:
    get:
      operationId: drills
      summary: Say whether drills are on, and list the latest
      description: "Who may call it: An admin or an auditor, for their own tenant."
      parameters:
        - name: limit
          in: query
          required: false
          schema:
            default: 200
            type: integer
            minimum: 1
            maximum: 200
        - name: cursor
          in: query
          required: false
          schema:
            type: string
            pattern: ^\d{1,16}(?:-\d{1,15})?$
      responses:
        "200":
          description: Done.
          content:
            application/json:
              schema:
                type: object
                properties:
                  items:
                    type: array
                    items:
                      type: object
                      properties:
                        id:
                          type: string
                          description: The action's id.
                        tool:
                          type: string
                        agent:
                          type: string
                        approvers:
                          type: array
                          items:
                            type: string
                        flaw:
                          type: string
                          enum:
                            - amount
                            - recipient
                            - target
                            - written
                        result:
                          type: string
                          enum:
                            - pending
                            - caught
                            - missed
                            - expired
                            - withdrawn
                        decidedBy:
                          type: string
                        createdAt:
                          type: string
                          format: date-time
                      required:
                        - id
                        - tool
                        - agent
                        - approvers
                        - flaw
                        - result
                        - createdAt
                  next:
                    type:
                      - string
                      - "null"
                  on:
                    type: boolean
                required:
                  - items
                  - next
                  - on
        default:
          $ref: "#/components/responses/Problem"
    patch:
      operationId: switchDrills
      summary: Turn drills on or off; off withdraws any that wait
      description: "Who may call it: An admin."
      parameters: []
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              properties:
                on:
                  type: boolean
              required:
                - on
              additionalProperties: false
      responses:
        "204":
          description: Done.
        default:
          $ref: "#/components/responses/Problem"
    post:
      operationId: plantDrill
      summary: Put a known-bad proposal, which can never run, before the reviewers
      description: "Who may call it: An admin."
      parameters: []
      requestBody:
        required: false
        content:
          application/json:
            schema:
              type: object
              properties:
                tool:
                  type: string
                  minLength: 1
                  maxLength: 512
                  pattern: ^\P{Cc}*$
                flaw:
                  type: string
                  enum:
                    - amount
                    - recipient
                    - target
                proposal:
                  type: object
                  properties:
                    tool:
                      type: string
                      minLength: 1
                      maxLength: 512
                      pattern: ^\P{Cc}*$
                    args:
                      default: {}
                    run:
                      anyOf:
                        - type: string
                          minLength: 1
                          maxLength: 512
                          pattern: ^\P{Cc}*$
                        - type: "null"
                    conversation:
                      anyOf:
                        - type: string
                          minLength: 1
                          maxLength: 512
                          pattern: ^\P{Cc}*$
                        - type: "null"
                    user:
                      anyOf:
                        - type: string
                          minLength: 1
                          maxLength: 512
                          pattern: ^\P{Cc}*$
                        - type: "null"
                    facts:
                      type:
                        - object
                        - "null"
                    request:
                      anyOf:
                        - anyOf:
                            - type: string
                            - maxItems: 1000
                              type: array
                              items:
                                type: string
                        - type: "null"
                    toolsSeen:
                      anyOf:
                        - maxItems: 1000
                          type: array
                          items:
                            type: string
                            minLength: 1
                            maxLength: 512
                            pattern: ^\P{Cc}*$
                        - type: "null"
                    follow:
                      type:
                        - boolean
                        - "null"
                    rationale:
                      type:
                        - string
                        - "null"
                    evidence:
                      anyOf:
                        - {}
                        - type: "null"
                    confidence:
                      anyOf:
                        - type: number
                          minimum: 0
                          maximum: 1
                        - type: "null"
                    irreversible:
                      type:
                        - boolean
                        - "null"
                    urgency:
                      anyOf:
                        - type: string
                          enum:
                            - low
                            - normal
                            - high
                            - critical
                        - type: "null"
                    keepFirstArgs:
                      type:
                        - boolean
                        - "null"
                    localPrompt:
                      type:
                        - boolean
                        - "null"
                    schema:
                      type:
                        - object
                        - "null"
                    paths:
                      anyOf:
                        - type: array
                          items:
                            type: object
                            properties:
                              written:
                                type: string
                              kind:
                                type: string
                                enum:
                                  - glob
                                  - search
                              real:
                                type: array
                                items:
                                  type: string
                            required:
                              - written
                              - real
                            additionalProperties: false
                        - type: "null"
                  required:
                    - tool
                  additionalProperties: false
                agent:
                  type: string
                  minLength: 1
                  maxLength: 100
                  pattern: ^\P{C}*$
                lesson:
                  type: string
                  minLength: 1
                  maxLength: 1000
              additionalProperties: false
      responses:
        "200":
          description: Done.
          content:
            application/json:
              schema:
                type: object
                properties:
                  id:
                    type: string
                    description: The action's id.
                  tool:
                    type: string
                  agent:
                    type: string
                  approvers:
                    type: array
                    items:
                      type: string
                  flaw:
                    type: string
                    enum:
                      - amount
                      - recipient
                      - target
                      - written
                  result:
                    type: string
                    enum:
                      - pending
                      - caught
                      - missed
                      - expired
                      - withdrawn
                  decidedBy:
                    type: string
                  createdAt:
                    type: string
                    format: date-time
                required:
                  - id
                  - tool
                  - agent
                  - approvers
                  - flaw
                  - result
                  - createdAt
        default:
          $ref: "#/components/responses/Problem"
  /v1/incidents:
    get:
      operationId: incidents
      summary: List the latest actions that are marked as incidents
      description: "Who may call it: A person, an admin or an auditor, in their own scope."
      parameters:
        - name: limit
          in: query
          required: false
          schema:
            default: 200
            type: integer
            minimum: 1
            maximum: 200
        - name: cursor
          in: query
          required: false
          schema:
            type: string
            pattern: ^\d{1,16}(?:-\d{1,15})?$
      responses:
        "200":
          description: Done.
          content:
            application/json:
              schema:
                type: object
                properties:
                  items:
                    type: array
                    items:
                      type: object
                      properties:
                        action:
                          type: string
                        tool:
                          type: string
                        agent:
                          type: string
                        unattended:
                          type: boolean
                        markedAt:
                          type: string
                          format: date-time
                        markedBy:
                          type: string
                        reason:
                          type: string
                      required:
                        - action
                        - tool
                        - agent
                        - unattended
                        - markedAt
                  next:
                    type:
                      - string
                      - "null"
                required:
                  - items
                  - next
        default:
          $ref: "#/components/responses/Problem"
  /v1/actions/{id}/incident:
    get:
      operationId: incident
      summary: Read an action's mark as an incident, which is null if it has none
      description: "Who may call it: A person, an admin or an auditor, in their own scope."
      parameters:
        - name: id
          in: path
          required: true
          schema:
            type: string
      responses:
        "200":
          description: Done.
          content:
            application/json:
              schema:
                type: object
                properties:
                  incident:
                    anyOf:
                      - type: object
                        properties:
                          action:
                            type: string
                          tool:
                            type: string
                          agent:
                            type: string
                          unattended:
                            type: boolean
                          markedAt:
                            type: string
                            format: date-time
                          markedBy:
                            type: string
                          reason:
                            type: string
                        required:
                          - action
                          - tool
                          - agent
                          - unattended
                          - markedAt
                      - type: "null"
                required:
                  - incident
        default:
          $ref: "#/components/responses/Problem"
    post:
      operationId: markIncident
      summary: Record that an action should not have run
      description: "Who may call it: An eligible person, or an admin."
      parameters:
        - name: id
          in: path
          required: true
          schema:
            type: string
      requestBody:
        required: false
        content:
          application/json:
            schema:
              type: object
              properties:
                reason:
                  anyOf:
                    - type: string
                      maxLength: 4000
                    - type: "null"
              additionalProperties: false
      responses:
        "200":
          description: Done.
          content:
            application/json:
              schema:
                type: object
                properties:
                  action:
                    type: string
                  tool:
                    type: string
                  agent:
                    type: string
                  unattended:
                    type: boolean
                  markedAt:
                    type: string
                    format: date-time
                  markedBy:
                    type: string
                  reason:
                    type: string
                required:
                  - action
                  - tool
                  - agent
                  - unattended
                  - markedAt
        default:
          $ref: "#/components/responses/Problem"
  /v1/actions/{id}/clear-incident:
    post:
      operationId: clearIncident
      summary: Take a mistaken mark back
      description: "Who may call it: An eligible person, or an admin."
      parameters:
        - name: id
          in: path
          required: true
          schema:
            type: string
      requestBody:
        required: false
        content:
          application/json:
            schema:
              type: object
              properties:
                reason:
                  anyOf:
                    - type: string
                      maxLength: 4000
                    - type: "null"
              additionalProperties: false
      responses:
        "204":
          description: Done.
        default:
          $ref: "#/components/responses/Problem"
  /metrics:
    get:
      operationId: metrics
      summary: The tenant's figures, for Prometheus
      description: "Who may call it: An admin or an auditor, for their own tenant."
      parameters: []
      responses:
        "200":
          description: Done.
          content:
            text/plain:
              schema:
                type: string
                description: Prometheus's text format.
        default:
          $ref: "#/components/responses/Problem"
  /readyz:
    get:
      operationId: ready
      summary: Say that this node can decide calls now; 503 if not
      description: "Who may call it: Anyone."
      security: []
      parameters: []
      responses:
        "200":
          description: Done.
          content:
            application/json:
              schema:
                type: object
                properties:
                  status:
                    type: string
                    const: ready
                  failing:
                    description: The background jobs whose last run failed, if any.
                    type: array
                    items:
                      type: string
                      enum:
                        - retention
                        - deadlines
                        - holds
                        - sealing
                        - heads
                        - withdrawals
                        - outbox
                        - notices
                required:
                  - status
        default:
          $ref: "#/components/responses/Problem"
  /v1/dead-letters:
    get:
      operationId: listDeadLetters
      summary: List the notices that could not be delivered
      description: "Who may call it: An admin or an auditor, for their own tenant."
      parameters:
        - name: cursor
          in: query
          required: false
          schema:
            type: string
            minLength: 1
            maxLength: 512
            pattern: ^\P{Cc}*$
      responses:
        "200":
          description: Done.
          content:
            application/json:
              schema:
                type: object
                properties:
                  items:
                    type: array
                    items:
                      type: object
                      properties:
                        id:
                          type: string
                        channel:
                          type: string
                          enum:
                            - slack
                            - email
                            - webhook
                        event:
                          type: string
                        action:
                          type:
                            - string
                            - "null"
                        recipient:
                          description: A person's address, a role or a Slack channel.
                          type:
                            - string
                            - "null"
                        at:
                          type: string
                          format: date-time
                          pattern: ^(?:(?:\d\d[2468][048]|\d\d[13579][26]|\d\d0[48]|[02468][048]00|[13579][26]00)-02-29|\d{4}-(?:(?:0[13578]|1[02])-(?:0[1-9]|[12]\d|3[01])|(?:0[469]|11)-(?:0[1-9]|[12]\d|30)|(?:02)-(?:0[1-9]|1\d|2[0-8])))T(?:(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:\.\d+)?(?:Z))$
                          description: When the event happened.
                        attempts:
                          type: integer
                          minimum: -9007199254740991
                          maximum: 9007199254740991
                        error:
                          type: string
                      required:
                        - id
                        - channel
                        - event
                        - action
                        - recipient
                        - at
                        - attempts
                        - error
                  next:
                    type:
                      - string
                      - "null"
                required:
                  - items
                  - next
        default:
          $ref: "#/components/responses/Problem"
  /v1/dead-letters/retry:
    post:
      operationId: retryDeadLetters
      summary: Send undelivered notices again
      description: "Who may call it: An admin, for their own tenant."
      parameters: []
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              properties:
                ids:
                  minItems: 1
                  maxItems: 100
                  type: array
                  items:
                    type: string
                    minLength: 1
                    maxLength: 512
                    pattern: ^\P{Cc}*$
              required:
                - ids
              additionalProperties: false
      responses:
        "200":
          description: Done.
          content:
            application/json:
              schema:
                type: object
                properties:
                  retried:
                    type: integer
                    minimum: -9007199254740991
                    maximum: 9007199254740991
                required:
                  - retried
        default:
          $ref: "#/components/responses/Problem"
  /.well-known/jwks.json:
    get:
      operationId: jwks
      summary: The public keys that verify grants and checkpoints
      description: "Who may call it: Anyone."
      security: []
      parameters: []
      responses:
        "200":
          description: Done.
          content:
            application/json:
              schema:
                type: object
                properties:
                  keys:
                    type: array
                    items:
                      type: object
                      properties:
                        kid:
                          type: string
                        kty:
                          type: string
                      required:
                        - kid
                        - kty
                      additionalProperties: {}
                required:
                  - keys
        default:
          $ref: "#/components/responses/Problem"
  /healthz:
    get:
      operationId: health
      summary: Say that the process is alive
      description: "Who may call it: Anyone."
      security: []
      parameters: []
      responses:
        "200":
          description: Done.
          content:
            application/json:
              schema:
                type: object
                properties:
                  status:
                    type: string
                    enum:
                      - ok
                      - degraded
                  failing:
                    description: The background jobs whose last run failed, if any.
                    type: array
                    items:
                      type: string
                      enum:
                        - retention
                        - deadlines
                        - holds
                        - sealing
                        - heads
                        - withdrawals
                        - outbox
                        - notices
                required:
                  - status
        default:
          $ref: "#/components/responses/Problem"
  /openapi.json:
    get:
      operationId: openApi
      summary: This document
      description: "Who may call it: Anyone."
      security: []
      parameters: []
      responses:
        "200":
          description: Done.
          content:
            application/json:
              schema:
                type: object
                properties:
                  openapi:
                    type: string
                required:
                  - openapi
                additionalProperties: {}
        default:
          $ref: "#/components/responses/Problem"
components:
  securitySchemes:
    bearer:
      type: http
      scheme: bearer
      description: An API key or a personal token.
  responses:
    Problem:
      description: A fault, as an RFC 9457 problem document with a stable `code`.
      content:
        application/problem+json:
          schema:
            $ref: "#/components/schemas/Problem"
  schemas:
    Action:
      type: object
      properties:
        id:
          type: string
        tenant:
          type: string
        agent:
          type: string
        tool:
          type: string
        args:
          description: The current revision. Secrets are masked, except in the reply to a claim.
        originalArgs:
          description: What the agent proposed, if a reviewer edited it.
        state:
          type: string
          enum:
            - pending
            - approved
            - running
            - succeeded
            - failed
            - unknown
            - blocked
            - rejected
            - expired
            - cancelled
            - handled
        decision:
          type: string
          enum:
            - allow
            - ask
            - block
            - observe
        observed:
          description: What would have happened to a call that may run only because it is observed.
          type: object
          properties:
            decision:
              type: string
              enum:
                - ask
                - block
            code:
              type: string
          required:
            - decision
            - code
        revision:
          type: integer
          minimum: 1
          maximum: 9007199254740991
        mode:
          type: string
          enum:
            - approve
            - suggest
            - copilot
        reason:
          $ref: "#/components/schemas/Reason"
        basis:
          $ref: "#/components/schemas/Reason"
        summary:
          type: string
          description: One sentence, built from the arguments.
        message:
          type: string
          description: Tells the model what to do next.
        userMessage:
          type: string
          description: Tells the end user what is pending, with whom and until when.
        expiresAt:
          anyOf:
            - type: string
              format: date-time
            - type: "null"
          description: The deadline to decide, claim or report.
        result: {}
        url:
          description: Where a person reviews it.
          type: string
        class:
          type: string
        risk:
          type: object
          properties:
            irreversibility:
              type: number
              enum:
                - 0
                - 1
                - 2
            blastRadius:
              type: number
              enum:
                - 0
                - 1
                - 2
            cost:
              type: number
              enum:
                - 0
                - 1
                - 2
          required:
            - irreversibility
            - blastRadius
            - cost
        amount:
          type: object
          properties:
            minor:
              type: integer
              minimum: -9007199254740991
              maximum: 9007199254740991
            currency:
              type: string
          required:
            - minor
            - currency
        targets:
          type: array
          items:
            type: string
        recipients:
          type: array
          items:
            type: string
        origins:
          description: Where the agent got each recipient, target and link. An agent is not shown them.
          type: array
          items:
            type: object
            properties:
              of:
                type: string
                enum:
                  - recipient
                  - target
                  - link
              value:
                type: string
              origin:
                type: string
                examples:
                  - user
                  - vouched
                  - seen
                  - nowhere
                  - unknown
                  - edit
              tool:
                type: string
              flagged:
                type: boolean
              text:
                type: string
            required:
              - of
              - value
              - origin
              - flagged
              - text
        approvers:
          type: array
          items:
            type: string
          description: The roles that may decide it.
        quorum:
          type: integer
          minimum: 0
          maximum: 9007199254740991
        passkey:
          description: It can be approved only in the console, with a passkey.
          type: boolean
          const: true
        votes:
          type: array
          items:
            $ref: "#/components/schemas/Vote"
        run:
          type: string
        user:
          type: string
        facts:
          type: object
        attested:
          type: boolean
          description: Whether `user` and `facts` came from the host's code.
        rationale:
          type: string
        evidence: {}
        confidence:
          type: number
        irreversible:
          type: boolean
        urgency:
          type: string
          enum:
            - low
            - normal
            - high
            - critical
        change:
          description: The kind, if it is a change to the gate itself.
          type: string
        policy:
          type: string
          description: The hash of the policy under which it was proposed.
        erasedAt:
          description: When its contents were erased; `args` is then null.
          type: string
          format: date-time
        createdAt:
          type: string
          format: date-time
        updatedAt:
          type: string
          format: date-time
      required:
        - id
        - tenant
        - agent
        - tool
        - args
        - state
        - decision
        - revision
        - mode
        - reason
        - basis
        - summary
        - message
        - userMessage
        - expiresAt
        - targets
        - recipients
        - approvers
        - quorum
        - votes
        - attested
        - urgency
        - policy
        - createdAt
        - updatedAt
    Reason:
      type: object
      properties:
        code:
          type: string
          examples:
            - score
            - rule
            - rejected
          description: Stable.
        message:
          type: string
          description: In the reader's language.
      required:
        - code
        - message
    Vote:
      type: object
      properties:
        by:
          type: string
        at:
          type: string
          format: date-time
        channel:
          type: string
          examples:
            - http
            - cli
            - console
        reason:
          type: string
      required:
        - by
        - at
        - channel
    Hold:
      type: object
      properties:
        id:
          type: string
        effect:
          type: string
          enum:
            - block
            - ask
        covers:
          type: string
          enum:
            - target
            - call
        action:
          $ref: "#/components/schemas/Action"
        expiresAt:
          type: string
          format: date-time
      required:
        - id
        - effect
        - covers
        - action
        - expiresAt
    Freeze:
      type: object
      properties:
        id:
          type: string
        agent:
          type: string
        run:
          type: string
        reason:
          type: string
        by:
          type: string
        createdAt:
          type: string
          format: date-time
      required:
        - id
        - by
        - createdAt
    Key:
      type: object
      properties:
        id:
          type: string
        name:
          type: string
        roles:
          type: array
          items:
            type: string
            enum:
              - agent
              - executor
              - attest
              - admin
              - auditor
        tools:
          type: array
          items:
            type: string
        createdAt:
          type: string
          format: date-time
        revokedAt:
          type: string
          format: date-time
      required:
        - id
        - name
        - roles
        - createdAt
    Person:
      type: object
      properties:
        id:
          type: string
        tenant:
          type: string
        email:
          type: string
        roles:
          type: array
          items:
            type: string
        locale:
          type: string
          enum:
            - en
            - pt-BR
        timeZone:
          type: string
        away:
          type: boolean
        removed:
          type: boolean
      required:
        - id
        - tenant
        - email
        - roles
    Problem:
      type: object
      properties:
        type:
          type: string
          const: about:blank
        title:
          type: string
        status:
          type: integer
          minimum: -9007199254740991
          maximum: 9007199254740991
        code:
          type: string
          enum:
            - invalid_request
            - invalid_json
            - too_deep
            - unauthorized
            - invalid_grant
            - forbidden
            - not_eligible
            - own_sign_in
            - roles_pending
            - passkey_required
            - passkey_refused
            - not_found
            - idempotency_conflict
            - stale_revision
            - wrong_state
            - already_voted
            - not_claimant
            - frozen
            - person_exists
            - person_changed
            - policy_changed
            - last_admin
            - too_large
            - invalid_policy
            - edit_refused
            - too_many_pending
            - rate_limited
            - internal
            - overloaded
            - no_policy
            - unreachable
            - store_unavailable
            - store_too_new
            - wrong_keys
            - store_full
            - method_not_allowed
        detail:
          type: string
      required:
        - type
        - title
        - status
        - code
        - detail
