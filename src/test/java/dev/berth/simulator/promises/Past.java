package dev.berth.simulator.promises;

import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The checker's own account of what has happened, by which it judges the next planner too. */
final class Past {
  // By workload.
  final Map<String, Instant> firstSeen = new HashMap<>();
  final Map<String, Instant> newestPod = new HashMap<>();
  final Map<String, Instant> evictedAt = new HashMap<>();
  final Map<String, Instant> evictedFor = new HashMap<>();
  final Map<String, Integer> timesTurnedDown = new HashMap<>();
  // By pod.
  final Map<String, List<?>> termsBeforeEdit = new HashMap<>();
  final Map<String, Integer> timesPassed = new HashMap<>();
  final Map<String, Integer> timesRefused = new HashMap<>();
  final Map<String, Instant> sparedUntil = new HashMap<>();
  final Map<String, Instant> firstBlocked = new HashMap<>();
  Instant lastIntrusion = Instant.EPOCH;
}
