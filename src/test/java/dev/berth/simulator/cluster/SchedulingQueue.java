package dev.berth.simulator.cluster;

import dev.berth.core.model.PodInfo;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.function.Consumer;

/**
 * kube-scheduler's queue: by priority, then by time of entry, with a back-off after a failure. It
 * lacks the real one's flush after five minutes, which would hide a lost wake-up.
 */
final class SchedulingQueue {
  /** What a parked pod was refused by, and so what can wake it. */
  enum Blocker {
    FIT,
    EXTENDER
  }

  private static final class Entry {
    final String uid;
    final int priority;
    long turn;
    int attempts;
    Instant notBefore = Agenda.START;

    Entry(PodInfo pod) {
      uid = pod.ref().uid();
      priority = pod.spec().priority();
    }
  }

  private final World world;
  private final Consumer<String> attempt;
  private final Map<String, Entry> entries = new HashMap<>();
  private final Map<Blocker, Set<String>> parked = new EnumMap<>(Blocker.class);
  private final PriorityQueue<Entry> active =
      new PriorityQueue<>(
          Comparator.comparingInt((Entry entry) -> entry.priority)
              .reversed()
              .thenComparingLong(entry -> entry.turn));
  private long turns;
  private boolean running;

  SchedulingQueue(World world, Consumer<String> attempt) {
    this.world = world;
    this.attempt = attempt;
  }

  void add(PodInfo pod) {
    Entry entry = new Entry(pod);
    entries.put(entry.uid, entry);
    activate(entry);
  }

  void remove(String uid) {
    entries.remove(uid);
    parked.values().forEach(uids -> uids.remove(uid));
  }

  void park(String uid, Blocker blocker) {
    parkedBy(blocker).add(uid);
  }

  void wake(String uid, Blocker blocker) {
    if (parkedBy(blocker).remove(uid)) {
      retry(uid);
    }
  }

  void wakeAll(Blocker blocker) {
    List.copyOf(parkedBy(blocker)).forEach(uid -> wake(uid, blocker));
  }

  void retry(String uid) {
    Entry entry = entries.get(uid);
    if (entry != null) {
      world.agenda().at(entry.notBefore, Stage.SCHEDULING, () -> activate(entry));
    }
  }

  private Set<String> parkedBy(Blocker blocker) {
    return parked.computeIfAbsent(blocker, unused -> new LinkedHashSet<>());
  }

  private void activate(Entry entry) {
    entry.turn = turns++;
    active.add(entry);
    runSoon();
  }

  private void runSoon() {
    if (!running && !active.isEmpty()) {
      running = true;
      world.agenda().at(world.now().plus(world.lag(1, 6)), Stage.SCHEDULING, this::runOne);
    }
  }

  private void runOne() {
    running = false;
    tryNextPod();
    runSoon();
  }

  void tryNextPod() {
    Entry entry = active.poll();
    if (entry != null && entries.containsKey(entry.uid)) {
      long backOffSeconds = Math.min(10, 1L << Math.min(4, entry.attempts++));
      entry.notBefore =
          world
              .now()
              .plus(
                  world.agenda().inLockstep() ? Agenda.ROUND : Duration.ofSeconds(backOffSeconds));
      attempt.accept(entry.uid);
    }
  }
}
