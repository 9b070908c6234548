package dev.berth.simulator;

import static dev.berth.core.model.Resources.CPU;
import static dev.berth.core.model.Resources.MEMORY;
import static dev.berth.simulator.cluster.Workload.GPU;

import dev.berth.core.model.Keys;
import dev.berth.core.model.LabelSelector;
import dev.berth.core.model.PodInfo;
import dev.berth.core.model.Resources;
import dev.berth.core.model.keys.Placement;
import dev.berth.core.model.policy.EvictionTimes;
import dev.berth.core.model.policy.Policy;
import dev.berth.simulator.cluster.Dice;
import dev.berth.simulator.cluster.Fault;
import dev.berth.simulator.cluster.Pods;
import dev.berth.simulator.cluster.Workload;
import dev.berth.simulator.promises.PromiseChecker;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;

/** A small, crowded cluster and a story of what befalls it, all from one seed. */
final class RandomCluster {
  /** A run has only some of these, so that one does not always hide the faults of another. */
  enum Feature {
    GUARANTEES,
    MAXIMUMS,
    PRIORITIES,
    GANGS,
    BUDGETS,
    CONSTRAINTS,
    UNMANAGED_PODS,
    UNSTARTABLE_PODS,
    FINISHING_PODS,
    SLOW_EXITS,
    NOTICE,
    NODE_CHANGES,
    QUEUE_CHANGES,
    WORKLOAD_CHANGES,
    RESTARTS,
    FAULTS
  }

  /** Each draws from its own dice, so the other stories stay as they are. */
  enum Extra {
    ACCESS,
    GATES,
    PARTITIONS,
    STOPS,
    MISHAPS,
    QUEUE_MOVES,
    OPTIONS,
    RESERVATIONS,
    TREE,
    MOVES,
    FALLBACK,
    BUDGET_DEADLINES,
    POD_RULES,
    VOLUMES,
    DEVICES,
    TIME_LIMITS,
    ROLES,
    SEGMENTS,
    HISTORY,
    MAINTENANCE;

    /** Those that bear on where a pod fits. A story has them only if they are asked for by name. */
    static Set<Extra> ofFit() {
      return EnumSet.of(POD_RULES, VOLUMES, DEVICES);
    }

    /** Those that must be asked for too, so that the pinned seeds keep their stories. */
    static Set<Extra> onRequest() {
      return EnumSet.of(
          ROLES, SEGMENTS, MOVES, FALLBACK, BUDGET_DEADLINES, TIME_LIMITS, HISTORY, MAINTENANCE);
    }

    /** All the others, but for these. */
    static Set<Extra> usual(Extra... except) {
      Set<Extra> extras = EnumSet.allOf(Extra.class);
      extras.removeAll(ofFit());
      extras.removeAll(onRequest());
      extras.removeAll(List.of(except));
      return extras;
    }
  }

  private static final List<Policy.Order> STORM_ORDERS =
      List.of(Policy.Order.GUARANTEE, Policy.Order.GUARANTEE_CPU_MEMORY, Policy.Order.NEWEST_FIRST);
  private static final List<String> QUEUES = List.of("red", "green", "blue", "gold");

  private final Dice dice;
  private final RandomTopology topology;
  private final RandomConstraints constraints;
  private final RandomStarvation starvation;
  private final RandomOptions options;
  private final Set<Feature> features = EnumSet.noneOf(Feature.class);
  private final Simulation simulation;
  private final NodeTroubles troubles;
  private final RandomScaleUps scaleUps;
  private final RandomFrameworks frameworks;
  private final RandomTree tree;
  private final RandomAccess access;
  private final RandomStops stops;
  private final RandomTimeLimits timeLimits;
  private final RandomPartitions partitions;
  private final RandomReservations reservations;
  private final RandomQueueMoves queueMoves;
  private final RandomMoves moves;
  private final RandomMishaps mishaps;
  private final RandomPodRules podRules;
  private final RandomVolumes volumes;
  private final RandomDevices devices;
  private final RandomGangs gangs;
  private final RandomHistory history;
  private final RandomMaintenance maintenance;
  private final List<Workload> workloads = new ArrayList<>();
  private final List<String> queues;
  private boolean hasGpus;
  private int cores;
  private int gpus;
  private int names;
  private boolean usesWholeGrace;
  private boolean gates;
  private boolean budgetDeadlines;
  private boolean brief;

  private RandomCluster(long seed, Simulation simulation, List<Feature> required) {
    dice = new Dice(~seed);
    topology = new RandomTopology(seed);
    constraints = new RandomConstraints(seed);
    options = new RandomOptions(seed);
    starvation = new RandomStarvation(seed);
    this.simulation = simulation;
    scaleUps = new RandomScaleUps(seed, simulation);
    troubles = new NodeTroubles(seed, simulation);
    frameworks = new RandomFrameworks(seed, simulation);
    tree = new RandomTree(seed, simulation);
    access = new RandomAccess(seed, simulation);
    stops = new RandomStops(seed, simulation);
    timeLimits = new RandomTimeLimits(seed, simulation);
    partitions = new RandomPartitions(seed, simulation);
    reservations = new RandomReservations(seed, simulation);
    queueMoves = new RandomQueueMoves(seed, simulation);
    moves = new RandomMoves(seed, simulation);
    mishaps = new RandomMishaps(seed, simulation);
    podRules = new RandomPodRules(seed);
    volumes = new RandomVolumes(seed);
    devices = new RandomDevices(seed, simulation);
    gangs = new RandomGangs(seed);
    history = new RandomHistory(seed, simulation);
    maintenance = new RandomMaintenance(seed, simulation);
    double share = dice.oneOf(List.of(0.3, 0.5, 0.8));
    for (Feature feature : Feature.values()) {
      if (dice.chance(feature == Feature.GUARANTEES ? 0.85 : share) || required.contains(feature)) {
        features.add(feature);
      }
    }
    queues = QUEUES.subList(0, dice.between(2, QUEUES.size()));
    hasGpus = dice.chance(0.6);
    usesWholeGrace = seed % 4 == 0;
  }

  /** Plays the story until the cluster is quiet, with any mix of the extras. */
  static View play(long seed, Feature... required) {
    return play(seed, mixOf(seed), required);
  }

  /** The seed's own choice among the usual extras. */
  static Set<Extra> mixOf(long seed) {
    Dice mixer = new Dice(seed * 47 + 23);
    double share = mixer.oneOf(List.of(0.0, 0.2, 0.5));
    Set<Extra> extras = Extra.usual();
    extras.removeIf(extra -> !mixer.chance(share));
    return extras;
  }

  static View play(long seed, Set<Extra> extras, Feature... required) {
    return playOn(PromiseChecker.simulation(seed), seed, extras, required);
  }

  static View playOn(Simulation simulation, long seed, Set<Extra> extras, Feature... required) {
    RandomCluster cluster = new RandomCluster(seed, simulation, List.of(required));
    cluster.enable(extras);
    return cluster.play();
  }

  /** One act, with no drivers and no nodes that arrive, which takes a fraction of the time. */
  static View playBriefly(long seed, Set<Extra> extras) {
    RandomCluster cluster =
        new RandomCluster(seed, PromiseChecker.simulation(seed), List.of(Feature.GUARANTEES));
    cluster.brief = true;
    cluster.frameworks.setDrivers(false);
    cluster.enable(extras);
    return cluster.play();
  }

  private void enable(Set<Extra> extras) {
    gates = extras.contains(Extra.GATES);
    gangs.enable(extras.contains(Extra.ROLES), extras.contains(Extra.SEGMENTS));
    if (extras.contains(Extra.ROLES) || extras.contains(Extra.SEGMENTS)) {
      features.add(Feature.GANGS);
    }
    budgetDeadlines = extras.contains(Extra.BUDGET_DEADLINES);
    if (extras.contains(Extra.HISTORY)) {
      history.enable();
    }
    if (extras.contains(Extra.MAINTENANCE)) {
      maintenance.enable();
    }
    if (extras.contains(Extra.OPTIONS)) {
      options.enable();
    }
    if (extras.contains(Extra.RESERVATIONS)) {
      reservations.enable(
          extras.contains(Extra.FALLBACK) ? RandomPartitions.PARTITIONS : List.of());
    }

    if (extras.contains(Extra.QUEUE_MOVES)) {
      queueMoves.enable();
    }
    if (extras.contains(Extra.TIME_LIMITS)) {
      timeLimits.enable();
    }
    if (extras.contains(Extra.STOPS)) {
      stops.enable();
    }
    if (extras.contains(Extra.ACCESS)) {
      access.enable(queues);
    }
    if (extras.contains(Extra.PARTITIONS) || extras.contains(Extra.FALLBACK)) {
      partitions.enable(features.contains(Feature.GANGS), extras.contains(Extra.FALLBACK));
    }
    if (extras.contains(Extra.TREE)) {
      tree.enable();
    }
    if (extras.contains(Extra.MISHAPS)) {
      mishaps.enable(!partitions.shifts());
    }
    if (!partitions.shifts() && !brief) {
      scaleUps.enable(podRules::label);
    }
    if (extras.contains(Extra.MOVES)) {
      moves.enable(
          podRules::label,
          workload -> {
            podRules.vary(workload);
            volumes.vary(workload);
          });
    }
    if (extras.contains(Extra.POD_RULES)) {
      podRules.enable();
    }
    if (extras.contains(Extra.VOLUMES)) {
      volumes.enable();
    }
    if (extras.contains(Extra.DEVICES)) {
      hasGpus = true;
      devices.enable();
    }
  }

  /**
   * Plays the story, and leaves a cluster whose future can be told: every pod is managed, runs for
   * ever and takes its whole grace period to stop, and Berth does not crash.
   */
  static RandomCluster atRest(long seed, Simulation simulation) {
    return atRest(seed, simulation, Set.of());
  }

  static RandomCluster atRest(long seed, Simulation simulation, Set<Extra> extras) {
    RandomCluster cluster = new RandomCluster(seed, simulation, List.of(Feature.GUARANTEES));
    if (!extras.isEmpty()) {
      cluster.enable(extras);
    }
    cluster.features.removeAll(
        List.of(
            Feature.UNMANAGED_PODS, Feature.FINISHING_PODS, Feature.SLOW_EXITS, Feature.RESTARTS));
    cluster.usesWholeGrace = true;
    cluster.frameworks.setDrivers(false);
    cluster.play();
    return cluster;
  }

  /**
   * Among so many nodes, though of no use to it, a pod is not nominated until it has been refused.
   */
  static View playWithoutNominations(long seed) {
    Simulation simulation =
        PromiseChecker.simulation(seed)
            .offeringAllNodes()
            .add(Nodes.named("idle", 100).cpu(0).memoryGi(0).tainted("idle"));
    RandomCluster cluster =
        new RandomCluster(seed, simulation, List.of(Feature.GUARANTEES, Feature.GANGS));
    cluster.gates = seed % 2 == 0;
    return cluster.play();
  }

  static View playWithDrivers(long seed) {
    RandomCluster cluster =
        new RandomCluster(seed, PromiseChecker.simulation(seed), List.of(Feature.GUARANTEES));
    cluster.frameworks.setDrivers(true);
    return cluster.play();
  }

  private View play() {
    for (int groups = dice.between(1, 3); groups > 0; groups--) {
      addNodes();
    }
    partitions.declare();
    queues.forEach(this::applyQueue);
    applyPolicy();
    if (dice.chance(0.3)) {
      simulation.wakeOnEveryEvent();
    }
    for (int act = brief ? 1 : dice.between(1, 2); act > 0; act--) {
      for (Fault fault : Fault.values()) {
        if (fault == Fault.PLANNER_THROWS
            ? features.contains(Feature.FAULTS) && mishaps.hasDefects()
            : sometimes(Feature.FAULTS, 0.6)) {
          simulation.allow(fault, fault.usualChance());
        }
      }
      if (features.contains(Feature.RESTARTS)) {
        simulation.restartAfterEvictions(dice.between(1, 4));
      }
      for (int scene = dice.between(8, 18); scene > 0; scene--) {
        tree.reshape(hasGpus);
        stops.play(queues);
        timeLimits.play(queues);
        partitions.shift();
        reservations.play();
        queueMoves.play(queues, workloads);
        history.play(queues);
        access.change();
        devices.play();
        maintenance.play();
        changeSomething();
        troubles.strike(workloads);
        mishaps.play(queues, workloads);
        scaleUps.play(queues, workloads);
        moves.play(queues, workloads);
        frameworks.submitSome(queues, hasGpus, workloads);
        simulation.runFor(dice.millis(0, dice.oneOf(List.of(50, 3_000, 60_000, 400_000))));
      }
      timeLimits.beforeQuiet();
      simulation.runUntilQuiet();
    }
    return simulation.view();
  }

  private boolean sometimes(Feature feature, double chance) {
    return features.contains(feature) && dice.chance(chance);
  }

  private void changeSomething() {
    if (sometimes(Feature.RESTARTS, 0.15)) {
      simulation.restart();
    }
    if (sometimes(Feature.NODE_CHANGES, 0.12)) {
      changeNodes();
    } else if (sometimes(Feature.QUEUE_CHANGES, 0.12)) {
      changeQueues();
    } else if (sometimes(Feature.WORKLOAD_CHANGES, 0.25) && !workloads.isEmpty()) {
      changeWorkload(dice.oneOf(workloads));
    } else {
      submit();
    }
  }

  private void addNodes() {
    int count = dice.between(1, 3);
    int nodeCores = dice.oneOf(List.of(4, 8, 8, 12));
    int nodeGpus = hasGpus && (gpus == 0 || dice.chance(0.6)) ? dice.oneOf(List.of(2, 4, 8)) : 0;
    Nodes nodes =
        Nodes.named("n" + ++names, count)
            .cpu(nodeCores)
            .memoryGi(nodeCores * dice.oneOf(List.of(2, 4)))
            .gpus(nodeGpus)
            .offering(Resources.PODS, dice.chance(0.15) ? 4 : 110)
            .inRacksOf(dice.between(0, 3))
            .label("disk", dice.oneOf(List.of("ssd", "hdd")));
    topology.label(nodes);
    podRules.label(nodes);
    volumes.equip(nodes);
    devices.equip(nodes, nodeGpus);
    simulation.add(sometimes(Feature.CONSTRAINTS, 0.2) ? nodes.tainted("special") : nodes);
    cores += count * nodeCores;
    gpus += count * nodeGpus;
  }

  private void changeNodes() {
    var nodes = simulation.view().nodes();
    if (nodes.isEmpty() || dice.chance(0.2)) {
      addNodes();
      return;
    }
    var node = dice.oneOf(nodes);
    if (!node.schedulable()) {
      simulation.uncordon(node.name());
    } else if (dice.chance(0.6)) {
      simulation.cordon(node.name());
    } else {
      simulation.removeNode(node.name());
    }
  }

  private void applyQueue(String name) {
    simulation.apply(newQueue(name));
  }

  Queue newQueue() {
    return newQueue(dice.oneOf(queues));
  }

  private Queue newQueue(String name) {
    Queue queue = Queue.named(name);
    options.vary(queue);
    moves.vary(queue);
    queueMoves.open(queue);
    access.open(queue);
    String resource = hasGpus && dice.chance(0.7) ? GPU : CPU;
    int total = resource.equals(GPU) ? gpus : cores;
    long unit = resource.equals(GPU) ? 1 : 1_000;
    int guaranteed = dice.between(0, Math.min(total, 2 * total / queues.size()));
    if (sometimes(Feature.GUARANTEES, 0.15)) {
      queue.guaranteePercent(resource, dice.between(10, 60));
    } else if (sometimes(Feature.GUARANTEES, 0.9)) {
      queue.guarantee(resource, guaranteed * unit);
    }
    if (sometimes(Feature.GUARANTEES, 0.1)) {
      queue.guarantee(MEMORY, (long) dice.between(1, cores) << 30);
    }
    if (sometimes(Feature.MAXIMUMS, 0.6)) {
      queue.max(resource, (guaranteed + dice.between(0, total / 3 + 1)) * unit);
    }
    if (sometimes(Feature.PRIORITIES, 0.5)) {
      queue.maxPriority(dice.between(0, 3));
    }
    if (sometimes(Feature.NOTICE, 0.3)) {
      queue.times(new EvictionTimes.Overrides(seconds(0, 120), seconds(0, 45), seconds(5, 600)));
    }
    partitions.open(queue, resource);
    reservations.open(queue, Resources.of(resource, guaranteed * unit));
    return tree.hang(queue, resource);
  }

  private void changeQueues() {
    switch (dice.between(0, 5)) {
      case 0 -> simulation.removeQueue(dice.oneOf(queues));
      case 1 -> applyPolicy();
      default -> applyQueue(dice.oneOf(queues));
    }
  }

  private void applyPolicy() {
    simulation.apply(history.vary(newPolicy()));
  }

  Policy newPolicy() {
    Duration notice = sometimes(Feature.NOTICE, 0.8) ? seconds(2, 20, 90) : Duration.ZERO;
    return new Policy(
            tree.orElse(dice.oneOf(STORM_ORDERS)),
            dice.oneOf(List.of(Placement.values())),
            seconds(60, 300),
            dice.chance(0.92) ? Policy.Mode.ENFORCE : dice.oneOf(List.of(Policy.Mode.values())),
            new EvictionTimes(
                seconds(0, 60, 300),
                notice,
                seconds(20, 600),
                budgetDeadlines ? seconds(0, 5, 40) : null),
            topology.keys())
        .with(troubles.newRule())
        .with(RandomConstraints.allowing(access.withLeaves(QUEUES)))
        .with(scaleUps.newRule())
        .with(starvation.newRule())
        .with(access.newMappings())
        .with(frameworks.newRule());
  }

  private Duration seconds(Integer... choices) {
    return Duration.ofSeconds(dice.oneOf(List.of(choices)));
  }

  private void submit() {
    Workload workload = newWorkload();
    workloads.add(workload);
    simulation.submit(workload);
    protect(workload, workload.size());
  }

  Workload newWorkload() {
    Workload.Kind kind =
        dice.chance(0.3) ? Workload.Kind.DEPLOYMENT : dice.oneOf(List.of(Workload.Kind.values()));
    String namespace = access.namespaceOr(dice.chance(0.1) ? "other" : dice.oneOf(queues));
    int pods = dice.between(1, dice.oneOf(List.of(2, 4, 8)));
    Workload workload = new Workload(kind, namespace, "w" + ++names, pods).requests(requests());
    if (sometimes(Feature.PRIORITIES, 0.6)) {
      workload.priority(dice.between(0, 3));
    }
    if (sometimes(Feature.PRIORITIES, 0.1)) {
      workload.neverEvicts();
    }
    if (sometimes(Feature.UNMANAGED_PODS, 0.15)) {
      workload.unmanaged();
    } else if (sometimes(Feature.GANGS, 0.55)) {
      makeGang(workload, pods);
    }
    if (kind != Workload.Kind.DEPLOYMENT
        && kind != Workload.Kind.STATEFUL_SET
        && sometimes(Feature.FINISHING_PODS, 0.6)) {
      workload.runsFor(dice.millis(1_000, 500_000));
    }
    if (usesWholeGrace || sometimes(Feature.SLOW_EXITS, 0.5)) {
      workload.gracePeriod(seconds(1, 30, 120));
    } else if (sometimes(Feature.SLOW_EXITS, 0.1)) {
      workload.neverExits();
    }
    constrain(workload, kind);
    topology.constrain(workload);
    starvation.declareRuntime(workload);
    maintenance.vary(workload);
    options.vary(workload);
    moves.vary(workload);
    troubles.constrain(workload);
    constraints.constrain(workload);
    access.vary(workload);
    partitions.vary(workload);
    reservations.vary(workload);
    mishaps.vary(workload);
    podRules.vary(workload);
    volumes.vary(workload);
    devices.vary(workload);
    // The webhook fails open, so some workloads have no gate.
    if (gates && names % 5 != 0) {
      workload.behindGate();
    }
    spoil(workload, pods);
    gangs.vary(workload);
    frameworks.translate(workload);
    return workload;
  }

  private Resources requests() {
    if (dice.chance(0.02)) {
      return Resources.NONE;
    }
    Resources requests = Resources.of(CPU, dice.oneOf(List.of(500, 1_000, 2_000, 2_000, 4_000)));
    if (dice.chance(0.4)) {
      requests = requests.plus(Resources.of(MEMORY, (long) dice.between(1, 8) << 30));
    }
    return hasGpus && dice.chance(0.6)
        ? requests.plus(Resources.of(GPU, dice.oneOf(List.of(1, 1, 1, 2, 4))))
        : requests;
  }

  private void makeGang(Workload workload, int pods) {
    if (dice.chance(0.35)) {
      workload.minPods(dice.between(1, pods));
    } else if (dice.chance(0.25)) {
      workload.gang().leader(requests());
    } else {
      workload.gang();
    }
  }

  private void constrain(Workload workload, Workload.Kind kind) {
    if (sometimes(Feature.CONSTRAINTS, 0.15)) {
      workload.selects("disk", dice.oneOf(List.of("ssd", "hdd")));
    }
    if (sometimes(Feature.CONSTRAINTS, 0.5)) {
      workload.tolerates("special");
    }
    if (sometimes(Feature.CONSTRAINTS, 0.2)) {
      workload.annotation(Keys.WITHIN, dice.oneOf(List.of("rack", "rack", "host", "disk")));
    }
    if (sometimes(Feature.CONSTRAINTS, 0.2)) {
      workload.annotation(Keys.MAX_PER_NODE, Integer.toString(dice.between(1, 2)));
    }
    if (dice.chance(0.15)) {
      workload.annotation(Keys.PLACEMENT, dice.oneOf(List.of(Placement.values())).publicName());
    }
    if (kind == Workload.Kind.BARE && dice.chance(0.5)) {
      workload.label(Keys.WORKLOAD, workload.name());
    }
  }

  private void spoil(Workload workload, int pods) {
    if (sometimes(Feature.UNSTARTABLE_PODS, 0.15)) {
      switch (dice.between(0, 4)) {
        case 0 -> workload.gated();
        case 1 -> workload.annotation(Keys.MIN_PODS, "many");
        case 2 -> workload.label(Keys.QUEUE, "missing");
        case 3 -> workload.minPods(pods + 1);
        default -> workload.cpu(100);
      }
    }
  }

  private void protect(Workload workload, int pods) {
    if (sometimes(Feature.BUDGETS, 0.4)) {
      simulation.protect(workload, dice.between(0, pods));
    } else if (sometimes(Feature.BUDGETS, 0.05)) {
      simulation.protect(workload.namespace(), "all", LabelSelector.EVERYTHING, dice.between(0, 6));
    }
  }

  private void changeWorkload(Workload workload) {
    List<PodInfo> running = simulation.view().running(workload);
    PodInfo pod = running.isEmpty() ? null : dice.oneOf(running);
    int choice = dice.between(0, 5);
    if (choice == 0) {
      workloads.remove(workload);
      simulation.delete(workload);
    } else if (choice == 1 && pod != null) {
      simulation.delete(pod);
    } else if (choice == 2 && pod != null && hasRoomToGrow(pod)) {
      simulation.resize(pod, pod.spec().requests().plus(Resources.of(CPU, 500)));
    } else if (choice == 3 && features.contains(Feature.PRIORITIES)) {
      simulation.annotate(workload, Keys.PRIORITY, Integer.toString(dice.between(0, 4)));
    } else if (choice == 4) {
      simulation.unprotect(workload);
    } else {
      simulation.scale(workload, dice.between(1, 8));
    }
  }

  /** A kubelet puts off a resize that its node has no room for. */
  private boolean hasRoomToGrow(PodInfo pod) {
    View view = simulation.view();
    long used =
        view.pods().stream()
            .filter(other -> Pods.isOnNode(other) && Pods.nodeOf(other).equals(Pods.nodeOf(pod)))
            .mapToLong(other -> other.spec().requests().cpuMillis())
            .sum();
    return view.nodes().stream()
        .anyMatch(n -> n.name().equals(Pods.nodeOf(pod)) && used < n.allocatable().cpuMillis());
  }
}
