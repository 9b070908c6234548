// The API's records, as far as the console reads them. /api/v1/openapi describes them in full.

/** @typedef {import("./quantities.js").Quantities} Quantities */

/** @template T @typedef {{items: T[], total: number, continue?: string}} Page */

/**
 * @typedef {{name: string, zone?: string, rack?: string, host: string, schedulable: boolean,
 *   allocatable: Quantities, used: Quantities, held: Quantities,
 *   queues: Record<string, Quantities>, levels?: Record<string, string>, flakyUntil?: string,
 *   partition?: string, nodeHold?: NodeHold, maintenance?: Maintenance}} NodeItem
 *
 * @typedef {{at?: string, problem?: string, pods: number, nextNotice?: string,
 *   blocked: Record<string, number>}} Maintenance
 *
 * @typedef {{cause: string, since: string, holder: Counterpart, pod?: string}} NodeHold
 *
 * @typedef {{partition: string, guarantee: Quantities, maximum: Quantities, usage: Quantities,
 *   borrowing: Quantities, waiting: Quantities, guests?: Quantities, credit?: Credit}} Share
 *
 * @typedef {{seconds: number, weight: number, borrowedLately: number}} Credit
 *
 * @typedef {{name: string, createdAt?: string, parent?: string, leaf: boolean, priority: number,
 *   guarantee: Quantities, maximum: Quantities, usage: Quantities,
 *   borrowing: Quantities, waiting: Quantities, runningPods: number, waitingPods: number,
 *   partitions: Share[], problem?: string, credit?: Credit,
 *   entitledWaitingPods: number, warnings: string[], state: string, stoppedBy?: string,
 *   options: {order: string, defaultPriority: number, evictable: boolean, movable: boolean, placement?: string,
 *     defaultPartition?: string, fallbackPartitions: string[],
 *     allowedPlacements: string[], bookable?: {maxPercent: number, maxDailyAveragePercent: number}},
 *   limits: {workloads?: Count, runningWorkloads?: Count, largestPod: Quantities, maxRuntime?: string,
 *     drivers?: {percent: number, usage: Quantities, maximum: Quantities}},
 *   userRules?: {by: string, minimumSharePercent: number, limitFactor?: number, workloads?: number, runningWorkloads?: number},
 *   users?: UserItem[], hiddenUsers?: number}} QueueItem
 *
 * @typedef {{usage: number, maximum: number}} Count
 *
 * @typedef {{name: string, weight: number, usage: Quantities, maximum: Quantities,
 *   runningWorkloads: number, atLimit: boolean}} UserItem
 *
 * @typedef {{rank?: number, lastRank?: number, namespace: string, name: string, kind?: string,
 *   queue: string, state: string, runningPods: number, waitingPods: number, minPods?: number,
 *   roles?: Record<string, number>, segmentSize?: number, segmentWithin?: string, maxRuntime?: string, endsAt?: string,
 *   requests: Quantities, score?: number, entitled: boolean, entitledPods: number, pod: string,
 *   reason?: string, message?: string, expectedStart?: string, expectedStartNote?: string}} WorkloadItem
 *
 * @typedef {{name: string, mode?: string, nodes: number, capacity: Quantities, usage: Quantities,
 *   lent: Quantities, fallback: Quantities, warnings: string[], problem?: string}} PartitionItem
 *
 * @typedef {{name: string, queue: string, partition?: string, phase: string, refusal?: string, problem?: string, booked: Quantities,
 *   opens?: string, closes?: string, every?: string, usage: Quantities, held: Quantities,
 *   runningPods: number, waitingPods: number}} ReservationItem
 *
 * @typedef {{name: string, resource?: string, value: string}} Figure
 *
 * @typedef {{kind: string, name: string, namespace?: string, state: string, diagnostic: string,
 *   figures: Figure[], count: number, nodes: string[], children: TreeStep[]}} TreeStep
 *
 * @typedef {{kind: string, namespace?: string, name: string, queue: string}} Counterpart
 *
 * @typedef {{id: number, at: string, namespace: string, pod: string, queue: string,
 *   workload: string, outcome: string, reason: string, message: string, node?: string,
 *   counterpart?: Counterpart, remedy?: string, tree?: TreeStep}} DecisionItem
 *
 * @typedef {{namespace: string, pod: string, state: string, reason?: string, summary: string,
 *   cause?: string, remedy?: string, remedyChecked?: boolean, commands?: string[], otherCommands?: string[],
 *   expectedStart?: string, expectedStartNote?: string, tree?: TreeStep, decisions: DecisionItem[]}} Why
 *
 * @typedef {{found: boolean, namespace: string, name: string, message?: string, suggestion?: string,
 *   why?: Why}} WhyAnswer
 *
 * @typedef {{at: string, notes: string[],
 *   workloads: {namespace: string, name: string, outcome: string, afterSeconds?: number,
 *     nodes: {node: string}[], reason?: string, summary?: string}[],
 *   evictions: {namespace: string, pod: string, workload: string, queue: string, node: string,
 *     reason: string, asker?: string, afterSeconds: number, movesTo?: string}[]}} WhatIfAnswer
 *
 * @typedef {{used: number, entitled: number, borrowed: number, guaranteed?: number, lent?: number,
 *   lost: number, waited: number}} UsageHours
 *
 * @typedef {{since: string, until: string, measuredSeconds: number, hours: UsageHours}} UsagePoint
 *
 * @typedef {{resource: string, unit: string, total: UsageHours, series: UsagePoint[],
 *   rows: {name: string, parent?: string, hours: UsageHours}[]}} UsageOfResource
 *
 * @typedef {{since: string, until: string, by: string, partial: boolean, resources: UsageOfResource[],
 *   gaps: {since: string, until: string}[], warnings: string[]}} UsageAnswer
 *
 * @typedef {{at: string, namespace?: string, pod?: string, queue: string, node?: string}} Last
 *
 * @typedef {{version: string, leader: {identity?: string, self: boolean}, ready: boolean,
 *   mode?: string, policyProblem?: string, recordProblems?: string[],
 *   watches: {kind: string, lagSeconds: number, current: boolean}[],
 *   lastPlacement?: Last, lastHold?: Last, lastEviction?: Last, capacity: Quantities,
 *   counts?: {nodes: number, queues: number, runningPods: number, waitingPods: number,
 *     heldPods: number, placements: number, holds: number, evictions: number}}} Status
 */

export {};
