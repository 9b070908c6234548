package dev.berth.core.verbs;

import java.util.List;

/** The pods that a preemption would delete from one node, highest priority first. */
public record NodeVictims(String node, List<String> podUids, long budgetViolations) {}
