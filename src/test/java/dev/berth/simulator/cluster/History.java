package dev.berth.simulator.cluster;

import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;

/** What happened, in order. */
public final class History {
  public enum Kind {
    /** Somebody changed the cluster or what is asked of it. */
    CHANGED,
    CREATED,
    BOUND,
    FINISHED,
    /** A Job counted a pod as failed. */
    COUNTED,
    /** Through the Eviction API. */
    EVICTED,
    /** By kube-scheduler. */
    PREEMPTED,
    GONE,
    /** kube-scheduler wrote a pod's devices into its claim. */
    ALLOCATED,
    /** A claim lost a consumer or its devices, or a volume was detached. */
    RELEASED,
    FILTERED,
    /** Berth sent a write, which may yet be lost. */
    SENT,
    DECIDED,
    FAULT,
    RESTARTED
  }

  /** {@code subject} is {@code namespace/name} for a pod. */
  public record Event(Instant at, Kind kind, String subject, String detail) {
    @Override
    public String toString() {
      double seconds = Duration.between(Agenda.START, at).toMillis() / 1000.0;
      return String.format(Locale.ROOT, "%9.3f %-9s %s %s", seconds, kind, subject, detail);
    }
  }

  private final InstantSource clock;
  private final List<Event> events = new ArrayList<>();

  public History(InstantSource clock) {
    this.clock = clock;
  }

  public void add(Kind kind, Object subject, String detail) {
    events.add(new Event(clock.instant(), kind, subject.toString(), detail));
  }

  public List<Event> events() {
    return Collections.unmodifiableList(events);
  }

  public List<Event> of(Kind kind) {
    return events.stream().filter(event -> event.kind() == kind).toList();
  }

  public String tail(int lines) {
    return events.stream()
        .skip(Math.max(0, events.size() - lines))
        .map(Event::toString)
        .collect(Collectors.joining("\n"));
  }
}
