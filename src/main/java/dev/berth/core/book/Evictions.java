package dev.berth.core.book;

import dev.berth.core.decision.Reason;
import dev.berth.core.state.graph.Eviction;
import dev.berth.core.state.graph.Pod;
import dev.berth.core.state.graph.Unit;
import dev.berth.core.state.graph.UnitState;
import dev.berth.core.state.graph.Workload;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The evictions that are announced: the askers', those of gangs that cannot be whole, and those for
 * maintenance.
 */
public final class Evictions {
  private final Book book;
  private final Victims condemned;

  // These have no asker to plan again.
  private final Map<Workload, Eviction> ofGangs = new LinkedHashMap<>();
  private final Set<Eviction> forMaintenance = new LinkedHashSet<>();

  public Evictions(Book book, Victims condemned) {
    this.book = book;
    this.condemned = condemned;
  }

  /** {@code cause} is what the pods' marks will say. */
  public void announce(Workload gang, List<Pod> pods, Reason reason, String cause) {
    Map<Pod, Reason> victims = new LinkedHashMap<>();
    pods.forEach(pod -> victims.put(pod, reason));
    Eviction eviction = new Eviction(null, cause, victims, null);
    ofGangs.put(gang, eviction);
    condemned.add(eviction);
  }

  public void cancel(Workload gang) {
    Eviction eviction = ofGangs.remove(gang);
    if (eviction != null) {
      condemned.reprieve(eviction);
    }
  }

  public void announceForMaintenance(Eviction eviction) {
    forMaintenance.add(eviction);
    condemned.add(eviction);
  }

  public void cancelForMaintenance() {
    forMaintenance.forEach(condemned::reprieve);
    forMaintenance.clear();
  }

  public void begin(Eviction eviction) {
    Unit asker = eviction.asker();
    if (asker == null) {
      ofGangs.values().remove(eviction);
      forMaintenance.remove(eviction);
    } else {
      book.beginEviction(asker, eviction);
    }
  }

  public Stream<Eviction> announced() {
    return Stream.concat(
        book.askers().stream().map(Evictions::announcedFor).filter(Objects::nonNull),
        Stream.concat(ofGangs.values().stream(), forMaintenance.stream()));
  }

  private static @Nullable Eviction announcedFor(Unit asker) {
    return asker.state() instanceof UnitState.Evicting evicting ? evicting.eviction() : null;
  }

  public List<Workload> gangs() {
    return List.copyOf(ofGangs.keySet());
  }

  public boolean isAnnounced(Workload gang) {
    return ofGangs.containsKey(gang);
  }

  public List<Pod> announcedVictimsOf(Unit asker) {
    return victimsOf(announcedFor(asker), Pod::isStaying);
  }

  /** The asker's victims that are being evicted and are still on their nodes. */
  public List<Pod> begunVictimsOf(Unit asker) {
    return victimsOf(asker.begunEviction(), pod -> pod.isBound() && pod.isVictim());
  }

  private static List<Pod> victimsOf(@Nullable Eviction eviction, Predicate<Pod> which) {
    return eviction == null ? List.of() : eviction.victims().stream().filter(which).toList();
  }

  public boolean awaitsVictims(Unit asker) {
    return announcedFor(asker) != null || !begunVictimsOf(asker).isEmpty();
  }

  /** The eviction that the victim is part of. */
  public @Nullable Eviction of(Pod victim) {
    Unit asker = victim.asker();
    return Stream.concat(
            announced(), Stream.ofNullable(asker == null ? null : asker.begunEviction()))
        .filter(eviction -> eviction.takes(victim))
        .findFirst()
        .orElse(null);
  }
}
