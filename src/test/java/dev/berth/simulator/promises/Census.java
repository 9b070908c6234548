package dev.berth.simulator.promises;

import dev.berth.core.decision.Reason;
import dev.berth.core.decision.Refusal;
import dev.berth.core.model.ControllerInfo;
import dev.berth.core.model.Keys;
import dev.berth.core.model.Owner;
import dev.berth.core.model.PodInfo;
import dev.berth.core.model.PodStatus.Phase;
import dev.berth.core.model.devices.ResourceClaim;
import dev.berth.core.queue.spec.QueueSpec;
import dev.berth.core.queue.spec.QueueState;
import dev.berth.core.report.PlanSnapshot;
import dev.berth.simulator.cluster.Facts;
import dev.berth.simulator.cluster.Pods;
import dev.berth.simulator.cluster.Seat;
import dev.berth.simulator.cluster.VolumeFilters;
import dev.berth.simulator.cluster.Workload;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The managed pods as units, and which of those could not start on an empty cluster. */
final class Census {
  private static final Pattern SIZE = Pattern.compile("[0-9]{1,6}");

  // Matching took an eighth of a run's time.
  private static final Map<String, Integer> SIZES = new ConcurrentHashMap<>();

  final Bookings bookings;
  private final Facts facts;
  private final Shares shares;
  private final PlanSnapshot plan;
  private final List<Unit> units = new ArrayList<>();
  private final Set<PodInfo> disagreeing = new HashSet<>();
  private final Map<String, Unit> byUid = new HashMap<>();
  private final Map<Unit, Set<Reason>> obstacles = new HashMap<>();

  /** {@code firstSeen} has, for each workload, when its oldest pod ever seen was created. */
  Census(
      Facts facts,
      Shares shares,
      Map<String, Instant> firstSeen,
      PlanSnapshot plan,
      Bookings bookings) {
    this.bookings = bookings;
    this.facts = facts;
    this.plan = plan;
    this.shares = shares;
    Map<String, List<PodInfo>> workloads = new LinkedHashMap<>();
    for (PodInfo pod : facts.pods()) {
      if (pod.managed()) {
        workloads.computeIfAbsent(workloadOf(pod), unused -> new ArrayList<>()).add(pod);
      }
    }
    workloads.forEach((name, pods) -> split(name, pods, ageOf(pods.get(0), firstSeen)));
    units.forEach(unit -> unit.pods.forEach(pod -> byUid.put(pod.ref().uid(), unit)));
  }

  static String workloadOf(PodInfo pod) {
    String name = pod.labels().get(Keys.WORKLOAD);
    for (Workload.Scheduler other : Workload.Scheduler.values()) {
      name = name != null ? name : pod.labels().get(other.groupLabel);
    }
    name = name != null ? name : controllerOf(pod);
    return pod.ref().namespace() + "/" + (name != null ? name : pod.ref().name());
  }

  /** The oldest running pod, of the first segment, of each gang that is not done, by workload. */
  static Map<String, PodInfo> leadersAmong(Collection<PodInfo> pods) {
    Map<String, PodInfo> leaders = new HashMap<>();
    pods.stream()
        .filter(pod -> pod.managed() && Pods.isOnNode(pod) && Pods.isLive(pod) && minPods(pod) > 0)
        .sorted(
            Comparator.comparingInt(GangKeys::segmentOf)
                .thenComparing(PodInfo::createdAt)
                .thenComparing(pod -> pod.ref().name()))
        .forEach(pod -> leaders.putIfAbsent(workloadOf(pod), pod));
    Map<String, Long> succeeded =
        pods.stream()
            .filter(pod -> pod.status().phase() == Phase.SUCCEEDED && !Pods.isTerminating(pod))
            .filter(
                pod ->
                    leaders.containsKey(workloadOf(pod))
                        && hasSucceededBeside(
                            pod, List.of(Objects.requireNonNull(leaders.get(workloadOf(pod))))))
            .collect(Collectors.groupingBy(Census::workloadOf, Collectors.counting()));
    leaders
        .entrySet()
        .removeIf(gang -> succeeded.getOrDefault(gang.getKey(), 0L) >= minPods(gang.getValue()));
    return leaders;
  }

  private static @Nullable String controllerOf(PodInfo pod) {
    Owner owner = pod.owner();
    if (owner == null) {
      return null;
    }
    return owner.kind().equals("ReplicaSet")
        ? owner.name().substring(0, owner.name().lastIndexOf('-'))
        : owner.name();
  }

  private Instant ageOf(PodInfo pod, Map<String, Instant> firstSeen) {
    String name = controllerOf(pod);
    ControllerInfo controller = name == null ? null : facts.controller(pod.ref().namespace(), name);
    return controller != null
        ? controller.createdAt()
        : firstSeen.getOrDefault(workloadOf(pod), pod.createdAt());
  }

  private void split(String workload, List<PodInfo> all, Instant age) {
    List<PodInfo> live = new ArrayList<>(all.stream().filter(Pods::isLive).toList());
    live.sort(
        Comparator.comparing(Pods::isWaiting)
            .thenComparing(pod -> !plan.holds().containsKey(pod.ref().uid()))
            .thenComparing(pod -> Pods.isOnNode(pod) ? GangKeys.segmentOf(pod) : 0)

            // Which of the waiting pods make up the gang depends on the order in which they came.
            .thenComparing(pod -> !plan.gangMembers().contains(pod.ref().uid()))
            .thenComparing(PodInfo::createdAt)
            .thenComparing(pod -> pod.ref().name()));
    List<PodInfo> succeeded = all.stream().filter(pod -> hasSucceededBeside(pod, live)).toList();
    int needed = Math.max(0, minPods(all.get(0)) - succeeded.size());
    List<PodInfo> candidates = needed == 0 ? List.of() : agreeing(live);
    List<PodInfo> seated = GangKeys.members(candidates, succeeded, needed);
    List<PodInfo> members = seated.isEmpty() ? candidates.stream().limit(1).toList() : seated;
    Unit gang = null;
    if (!members.isEmpty()) {
      int priority = members.stream().mapToInt(this::priorityOf).max().orElseThrow();
      gang =
          new Unit(shares.queueOf(members.get(0)), workload, age, priority, members, needed, null);
      gang.lacksItsRoles = seated.isEmpty();
      units.add(gang);
    }
    for (PodInfo pod : live.stream().filter(it -> !members.contains(it)).toList()) {
      String queue = shares.queueOf(pod);
      int ceiling =
          live.stream()
              .filter(it -> Drivers.isDriver(it) && shares.queueOf(it).equals(queue))
              .mapToInt(this::priorityOf)
              .max()
              .orElse(Integer.MAX_VALUE);
      int priority = Math.min(priorityOf(pod), gang == null ? ceiling : gang.priority);
      units.add(new Unit(queue, workload, age, priority, List.of(pod), 0, gang));
    }
  }

  /** After a move, a new pod has its template's label, and may ask for another queue. */
  private List<PodInfo> agreeing(List<PodInfo> live) {
    QueueChoice doors = new QueueChoice(facts);
    List<PodInfo> able =
        live.stream()
            .filter(
                pod ->
                    Pods.isOnNode(pod)
                        || !(doors.asksForUnknown(pod)
                            || doors.asksForForbidden(pod)
                            || shares.pools().obstacleTo(pod) != null))
            .toList();
    if (able.isEmpty()) {
      return live;
    }
    PodInfo leader = able.get(0);
    List<PodInfo> others =
        able.stream()
            .filter(Pods::isWaiting)
            .filter(
                pod -> !doors.queueOf(pod).equals(doors.queueOf(leader)) || mayNotJoin(leader, pod))
            .toList();
    disagreeing.addAll(others.isEmpty() || Pods.isOnNode(leader) ? others : able);
    return able.stream().filter(pod -> !others.contains(pod)).toList();
  }

  /** Its gang runs in a partition that is closed to its queue, or that its own keys leave out. */
  private boolean mayNotJoin(PodInfo leader, PodInfo pod) {
    Pools pools = shares.pools();
    return Pods.isOnNode(leader)
        && (!pools.isOpenTo(pod, pools.ofPod(leader))
            || (pod.labels().containsKey(Keys.PARTITION)
                && !pools.choicesOf(pod).contains(pools.ofPod(leader))));
  }

  /** With no controller to tie them together, pods created after it started are a new run. */
  private static boolean hasSucceededBeside(PodInfo pod, List<PodInfo> live) {
    Instant started = pod.status().runningSince();
    return pod.status().phase() == Phase.SUCCEEDED
        && (pod.owner() != null
            || started == null
            || live.stream().anyMatch(other -> !other.createdAt().isAfter(started)));
  }

  /** Zero where there is no gang, and negative where the annotation is invalid. */
  static int minPods(PodInfo pod) {
    String text = pod.annotations().getOrDefault(Keys.MIN_PODS, "0");
    for (Workload.Scheduler other : Workload.Scheduler.values()) {
      text =
          pod.labels()
              .getOrDefault(other.sizeKey, pod.annotations().getOrDefault(other.sizeKey, text));
    }
    return SIZES.computeIfAbsent(
        text, it -> SIZE.matcher(it).matches() ? Integer.parseInt(it) : -1);
  }

  int priorityOf(PodInfo pod) {
    String asked = pod.annotations().get(Keys.PRIORITY);
    Options options = optionsOf(new QueueChoice(facts).queueOf(pod));
    int own = options.priorityOf(pod);
    if (asked == null) {
      return own;
    }
    int most =
        options.path.stream()
            .map(QueueSpec::maxPriority)
            .filter(Objects::nonNull)
            .findFirst()
            .orElse(own);
    return Math.min(Integer.parseInt(asked), most);
  }

  Options optionsOf(String queue) {
    return new Options(facts, queue);
  }

  List<Unit> units() {
    return units;
  }

  @Nullable Unit unitOf(String uid) {
    return byUid.get(uid);
  }

  List<Unit> extrasOf(Unit gang) {
    return units.stream().filter(unit -> gang.equals(unit.gang)).toList();
  }

  /** Every reason for which the unit's waiting pods are left out of the rank. */
  Set<Reason> obstaclesOf(Unit unit) {
    return obstacles.computeIfAbsent(unit, this::findObstacles);
  }

  private Set<Reason> findObstacles(Unit unit) {
    Set<Reason> found = EnumSet.noneOf(Reason.class);
    if (unit.waiting().isEmpty()) {
      return found;
    }
    Room empty = Room.empty(facts).forGuests(unit);
    Options options = new Options(facts, unit.queue);
    found.addAll(bookings.obstaclesOf(unit));
    for (PodInfo pod : unit.waiting()) {
      addIf(found, Reason.RUNTIME_TOO_LONG, !unit.isStandIn() && options.isTooLong(pod));
      addIf(found, Reason.POD_TOO_LARGE, !unit.isStandIn() && options.isTooLarge(pod));
      addIf(found, Reason.INVALID_ANNOTATION, !unit.isStandIn() && options.forbidsPlacementOf(pod));
      addIf(found, Reason.INVALID_ANNOTATION, minPods(pod) < 0);
      addIf(found, Reason.MEMBERS_DISAGREE, disagreeing.contains(pod));
      addIf(found, Reason.GATED, pod.spec().gated());
      addIf(found, Reason.VOLUME_CLAIM, new VolumeFilters(facts).lacksAClaim(pod));
      addIf(found, Reason.DEVICE_CLAIM, Charges.lacksAClaim(facts, pod));
      addIf(
          found,
          Reason.NO_MATCHING_NODE,
          facts.nodes().stream()
              .noneMatch(
                  node ->
                      Pods.mayUse(pod, node)
                          && facts.openness().isOpen(pod, node, false)
                          && empty.isInItsPartition(pod, node)
                          && empty.matches(pod, node)
                          && empty.keepsAnnotations(pod, node)));
      Optional.ofNullable(shares.pools().obstacleTo(pod)).ifPresent(found::add);
      QueueChoice doors = new QueueChoice(facts);
      addIf(found, Reason.UNKNOWN_QUEUE, doors.asksForUnknown(pod));
      addIf(found, Reason.QUEUE_FORBIDDEN, doors.asksForForbidden(pod));
    }
    addIf(found, Reason.QUEUE_STOPPED, isNewInAStoppedQueue(unit));
    // A gang that has lost the last pod of a role has no waiting member, and its extra pods wait.
    addIf(found, Reason.GANG_INCOMPLETE, (unit.gang == null ? unit : unit.gang).isIncomplete());
    addIf(
        found,
        Reason.ABOVE_MAXIMUM,
        !shares.allows(unit.queue, List.of(), Unit.requestsOf(unit.pods)));
    addIf(found, Reason.TOO_BIG, isTooBig(unit));
    addIf(found, Reason.GANG_FIRST, unit.gang != null && !findObstacles(unit.gang).isEmpty());
    return found;
  }

  /**
   * A unit that only its pod rules, its attachments or the number of its devices keep from an empty
   * cluster may be left out or ranked.
   */
  private boolean isTooBig(Unit unit) {
    Refusal told = plan.waits().get(unit.waiting().get(0).ref().uid());
    return !fitsAnEmptyCluster(
        unit, told != null && told.reason() == Reason.TOO_BIG ? Reading.SURE : Reading.APART);
  }

  boolean fitsAnEmptyCluster(Unit unit, Reading reading) {
    List<Seat> unmanaged =
        facts.pods().stream()
            .filter(pod -> !pod.managed() && Pods.isOnNode(pod))
            .map(Seat::of)
            .toList();
    return new Room(facts, unmanaged).forGuests(unit).reading(reading).fitsWithHelp(unit);
  }

  /** The claims that its pods may share with others. */
  List<ResourceClaim> sharedBy(List<PodInfo> pods) {
    return pods.stream()
        .map(pod -> Charges.sharedBy(facts, pod))
        .filter(Objects::nonNull)
        .distinct()
        .toList();
  }

  private boolean isNewInAStoppedQueue(Unit unit) {
    return shares.lineage().of(unit.queue).stream()
            .map(level -> Pools.specOf(facts, level))
            .anyMatch(
                spec ->
                    spec != null
                        && (spec.state() == QueueState.STOPPED
                            || (spec.parent() != null
                                && shares.lineage().of(spec.name()).size() == 1)))
        && facts.pods().stream()
            .filter(pod -> pod.managed() && workloadOf(pod).equals(unit.workload))
            .filter(pod -> Pools.nameOf(shares.queueOf(pod)).equals(Pools.nameOf(unit.queue)))
            .noneMatch(
                pod ->
                    Pods.isOnNode(pod)
                        || (pod.status().phase() == Phase.SUCCEEDED
                            && pod.status().deletionDeadline() == null));
  }

  private static void addIf(Set<Reason> reasons, Reason reason, boolean applies) {
    if (applies) {
      reasons.add(reason);
    }
  }
}
