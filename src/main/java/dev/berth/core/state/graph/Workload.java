package dev.berth.core.state.graph;

import dev.berth.core.memory.Memory.Age;
import dev.berth.core.memory.Memory.Pause;
import dev.berth.core.model.Owner;
import dev.berth.core.model.keys.Cardinality;
import dev.berth.core.model.workload.BackOff;
import dev.berth.core.model.workload.Segment;
import dev.berth.core.model.workload.WorkloadKey;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Pods of one namespace that belong together. */
public final class Workload {
  private static final Duration AGE_KEPT = Duration.ofHours(1);

  private final WorkloadKey key;
  private final Consumer<Workload> onHistory;
  final Set<Pod> pods = new LinkedHashSet<>(2);
  final Map<Domain, Integer> placed = new LinkedHashMap<>(4);
  // How many of its pods each controller owns.
  final Map<WorkloadKey, Integer> controllers = new LinkedHashMap<>(2);
  // What each Job among them has counted as succeeded.
  Map<WorkloadKey, Integer> succeededBy = Map.of();
  private List<Pod> drivers = List.of();
  // A driver has come, gone or changed since its pods were last formed into units.
  boolean driversChanged;
  Instant createdAt = Instant.MAX;
  int controllersExpect;
  int placedPods;
  int waitingPods;
  // How many of its live pods have each rule.
  private Map<Cardinality, Integer> cardinalities = Map.of();
  // How many live pods each segment has in each domain, held or bound.
  private Map<Segment, Map<Object, Integer>> segments = Map.of();
  // Only of replicas with devices, which alone are packed.
  private Map<Owner, Revision> revisions = Map.of();
  int isolatedPods;
  int podsWithMaxPerNode;
  int podsWithAntiAffinity;
  // The pod labels that its pods have ever selected by.
  private Set<String> selectorKeys = Set.of();
  int podsNamingAGang;
  @Nullable Unit gang;
  Map<String, Integer> roles = Map.of();
  boolean gangShort;
  boolean gangStarted;
  @Nullable Instant evictedAt;
  private @Nullable Instant overranBefore;
  private BackOff fromEvicting = new BackOff();
  private @Nullable BackOff fromStarting;
  private @Nullable String text;

  /** What no fact tells of a workload. A field that cannot be derived belongs here, for what-if. */
  public record Memory(
      WorkloadKey key,
      Instant createdAt,
      @Nullable Instant evictedAt,
      @Nullable Instant overranBefore,
      BackOff fromEvicting,
      @Nullable BackOff fromStarting) {
    public Stream<Instant> endsOfBackOffs() {
      return Stream.concat(Stream.of(fromEvicting), Stream.ofNullable(fromStarting))
          .map(BackOff::until);
    }
  }

  /** The pods of one ReplicaSet that {@link #placedIn} counts. */
  private static final class Revision {
    final Map<Domain, Integer> placed = new HashMap<>(4);
    int pods;
  }

  /** {@code onHistory} hears when something happens to it that no fact will tell. */
  Workload(WorkloadKey key, Consumer<Workload> onHistory) {
    this.key = key;
    this.onHistory = onHistory;
  }

  public WorkloadKey key() {
    return key;
  }

  /** Its controller's creation, else its oldest pod's. */
  public Instant createdAt() {
    return createdAt;
  }

  public Set<Pod> pods() {
    return pods;
  }

  public @Nullable Unit gang() {
    return gang;
  }

  /** How many of its gang's pods must have each role. */
  public Map<String, Integer> roles() {
    return roles;
  }

  /** Whether fewer than {@code min-pods} of its pods are bound or have succeeded. */
  public boolean isGangShort() {
    return gangShort;
  }

  /** The units that go when its gang does. */
  public List<Unit> extras() {
    return pods.stream()
        .filter(Pod::hasUnit)
        .map(Pod::unit)
        .filter(unit -> unit.gangAbove() != null)
        .toList();
  }

  /** Null unless it has just one: with a standby, no driver's end is the workers' end. */
  public @Nullable Pod driver() {
    Pod only = null;
    for (Pod pod : drivers) {
      if (pod.isLive()) {
        if (only != null) {
          return null;
        }
        only = pod;
      }
    }
    return only;
  }

  /** Whether it has drivers, and each of them is a victim or terminating. */
  public boolean isLosingItsDrivers() {
    return !drivers.isEmpty()
        && drivers.stream().allMatch(pod -> pod.victim || pod.isTerminating());
  }

  public Set<String> selectorKeys() {
    return selectorKeys;
  }

  void noteJoined(Pod pod) {
    pod.constraints()
        .podSelectors()
        .flatMap(selector -> selector.labels().requirements().stream())
        .forEach(
            requirement -> {
              selectorKeys = selectorKeys.isEmpty() ? new HashSet<>() : selectorKeys;
              selectorKeys.add(requirement.key());
            });
    if (pod.isDriver() && pod.confirmed && !pod.isFinished()) {
      drivers = Stream.concat(drivers.stream(), Stream.of(pod)).toList();
      driversChanged = true;
    }
  }

  void noteLeft(Pod pod) {
    if (drivers.contains(pod)) {
      drivers = drivers.stream().filter(other -> !other.equals(pod)).toList();
      driversChanged = true;
    }
  }

  /** How many of its pods are held in the domain, or bound there and staying. */
  public int placedIn(Domain domain) {
    return placed.isEmpty() ? 0 : placed.getOrDefault(domain, 0);
  }

  /** A view of {@link #placedIn}, for the domains where that is not 0. */
  public Map<Domain, Integer> placedByDomain() {
    return Collections.unmodifiableMap(placed);
  }

  /**
   * Whether the domain has more than half of the replicas that will run beside this one. In a
   * rollout, those of the other revisions are about to go.
   */
  public boolean hasMostIn(Domain domain, Pod replica) {
    Owner set = replicaSetOf(replica);
    if (set == null) {
      return 2 * placedIn(domain) > placedPods;
    }
    Revision own = revisions.get(set);
    return own != null && 2 * own.placed.getOrDefault(domain, 0) > own.pods;
  }

  private static @Nullable Owner replicaSetOf(Pod pod) {
    Owner owner = pod.info.owner();
    return owner != null && owner.kind().equals("ReplicaSet") && pod.requests().hasExtended()
        ? owner
        : null;
  }

  public int placedPods() {
    return placedPods;
  }

  public int waitingPods() {
    return waitingPods;
  }

  /** Whether any live pod has a cardinality rule, which then binds the others too. */
  public boolean hasCardinality() {
    return !cardinalities.isEmpty();
  }

  /** The pod labels that its cardinality rules select by. */
  public Set<String> countedLabelKeys() {
    Set<String> keys = new HashSet<>();
    for (Cardinality rule : cardinalities.keySet()) {
      rule.terms().forEach(term -> keys.addAll(term.count().labels().keySet()));
    }
    return keys;
  }

  public boolean hasAntiAffinity() {
    return podsWithAntiAffinity > 0;
  }

  public boolean hasMaxPerNode() {
    return podsWithMaxPerNode > 0;
  }

  public boolean hasIsolatedPods() {
    return isolatedPods > 0;
  }

  /** The nodes that {@link #placedIn} counts. */
  public List<Node> nodes() {
    List<Node> nodes = new ArrayList<>();
    for (Domain domain : placed.keySet()) {
      if (domain instanceof Node node && node.isKnown()) {
        nodes.add(node);
      }
    }
    return nodes;
  }

  public List<Domain> racks() {
    return nodes().stream().map(Node::rack).distinct().toList();
  }

  /** How many pods its controllers mean to run at once; 0 where that is not known. */
  public int expectedPods() {
    return controllersExpect;
  }

  /** Lets the workload keep its age for a while after its last pod is gone. */
  public void noteEvicted(Instant now) {
    evictedAt = now;
    onHistory.accept(this);
  }

  /** A pod that had outlived its expected runtime is evicted from a node with that maintenance. */
  public void noteOverranBefore(Instant maintenance) {
    if (overranBefore == null || maintenance.isAfter(overranBefore)) {
      overranBefore = maintenance;
    }
  }

  /** The latest such time, or null. */
  public @Nullable Instant overranBefore() {
    return overranBefore;
  }

  /** A pod that is ended for its time is no victim, and an earlier one has had its turn. */
  public void forgetEviction() {
    evictedAt = null;
  }

  /** Keeps it from evicting, after room that it was given came to nothing. */
  public BackOff evictionBackOff() {
    onHistory.accept(this);
    return fromEvicting;
  }

  public boolean isBackingOff(Instant now) {
    return fromEvicting.isOn(now);
  }

  /** Keeps its gang from starting again. Null unless kube-scheduler has turned a member down. */
  public @Nullable BackOff startBackOff() {
    return fromStarting;
  }

  public void noteTurnedDown() {
    fromStarting = Objects.requireNonNullElseGet(fromStarting, BackOff::new);
    onHistory.accept(this);
  }

  public void noteStartedWhole() {
    fromStarting = null;
  }

  public Memory memory() {
    return new Memory(
        key,
        createdAt,
        evictedAt,
        overranBefore,
        fromEvicting.copy(),
        fromStarting == null ? null : fromStarting.copy());
  }

  void recall(Memory memory) {
    createdAt = memory.createdAt().isBefore(createdAt) ? memory.createdAt() : createdAt;
    evictedAt = memory.evictedAt();
    overranBefore = memory.overranBefore();
    fromEvicting = memory.fromEvicting().copy();
    fromStarting = memory.fromStarting() == null ? null : memory.fromStarting().copy();
  }

  /** Whether a pod created at that time would have its age, even with no other pod left. */
  boolean keepsItsAge(Instant time) {
    return isSoonAfter(evictedAt, time);
  }

  private static boolean isSoonAfter(@Nullable Instant eviction, Instant time) {
    return eviction != null && time.isBefore(eviction.plus(AGE_KEPT));
  }

  boolean hasHistory(Instant now) {
    return keepsItsAge(now) || fromEvicting.isRecent(now) || fromStarting != null;
  }

  /** What still counts of its past, for the next planner. */
  Age ageAt(Instant now) {
    return new Age(
        key,
        createdAt,
        podTimes().max(Instant::compareTo).orElse(null),
        keepsItsAge(now) ? evictedAt : null,
        fromEvicting.isRecent(now) ? Pause.of(fromEvicting) : null,
        fromStarting == null ? null : Pause.of(fromStarting));
  }

  /** Whether it is the workload that is remembered, and not a later one of its name. */
  boolean goesOnFrom(Age age) {
    Instant newest = Objects.requireNonNullElse(age.newestPodAt(), Instant.MIN);
    return podTimes().anyMatch(time -> !time.isAfter(newest) || isSoonAfter(age.evictedAt(), time));
  }

  void takeOver(Age age) {
    if (evictedAt == null) {
      evictedAt = age.evictedAt();
    }
    if (age.fromEvicting() != null) {
      age.fromEvicting().giveTo(fromEvicting);
    }
    if (age.fromStarting() != null) {
      noteTurnedDown();
      age.fromStarting().giveTo(Objects.requireNonNull(fromStarting));
    }
  }

  private Stream<Instant> podTimes() {
    return pods.stream().filter(Pod::isConfirmed).map(pod -> pod.info.createdAt());
  }

  void count(Cardinality rule, int change) {
    cardinalities = cardinalities.isEmpty() ? new LinkedHashMap<>(2) : cardinalities;
    cardinalities.merge(rule, change, (count, more) -> count + more == 0 ? null : count + more);
  }

  /**
   * How many of the segment's pods each domain has. A victim counts, since it may yet be spared.
   */
  public Map<Object, Integer> domainsOf(Segment segment) {
    return Collections.unmodifiableMap(segments.getOrDefault(segment, Map.of()));
  }

  void count(Segment segment, @Nullable Object domain, int change) {
    if (domain != null) {
      segments = segments.isEmpty() ? new HashMap<>() : segments;
      Map<Object, Integer> counts = segments.computeIfAbsent(segment, unused -> new HashMap<>(2));
      counts.merge(domain, change, (count, more) -> count + more == 0 ? null : count + more);
      if (counts.isEmpty()) {
        segments.remove(segment);
      }
    }
  }

  void count(Pod pod, Node node, int change) {
    placedPods += change;
    count(placed, node, change);
    Owner set = replicaSetOf(pod);
    if (set != null) {
      revisions = revisions.isEmpty() ? new HashMap<>(2) : revisions;
      Revision revision = revisions.computeIfAbsent(set, unused -> new Revision());
      count(revision.placed, node, change);
      revision.pods += change;
      if (revision.pods == 0) {
        revisions.remove(set);
      }
    }
  }

  private static void count(Map<Domain, Integer> placed, Node node, int change) {
    for (Domain domain = node; domain != null; domain = domain.parent) {
      placed.merge(domain, change, (count, more) -> count + more == 0 ? null : count + more);
    }
  }

  @Override
  public String toString() {
    // Every record about one of its pods holds this text.
    if (text == null) {
      text = key.toString();
    }
    return text;
  }
}
