package dev.berth.core.action;

/** An Event on a node. Equal warnings are one Event, whichever replica gives them. */
public record NodeWarning(String node, String reason, String message) {}
