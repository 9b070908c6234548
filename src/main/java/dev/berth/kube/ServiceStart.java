package dev.berth.kube;

/** Fired once the main port is bound, when Berth is to serve a real cluster. The demo does not. */
public record ServiceStart() {}
