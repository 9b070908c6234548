package dev.berth.simulator;

import dev.berth.core.history.PastUsage;
import dev.berth.core.model.LabelSelector;
import dev.berth.core.model.MaintenanceTime;
import dev.berth.core.model.NodeInfo;
import dev.berth.core.model.PartitionSpec;
import dev.berth.core.model.PodInfo;
import dev.berth.core.model.PodRef;
import dev.berth.core.model.Resources;
import dev.berth.core.model.Taint;
import dev.berth.core.model.devices.DeviceFact;
import dev.berth.core.model.devices.ResourceSlice;
import dev.berth.core.model.policy.Policy;
import dev.berth.core.queue.spec.QueueOptions;
import dev.berth.core.queue.spec.QueueSpec;
import dev.berth.core.queue.spec.QueueState;
import dev.berth.core.queue.spec.ReservationSpec;
import dev.berth.core.remedy.Edits;
import dev.berth.core.remedy.RemedySearch;
import dev.berth.core.usage.UsageSource;
import dev.berth.simulator.cluster.ApiServer;
import dev.berth.simulator.cluster.AttachController;
import dev.berth.simulator.cluster.Change;
import dev.berth.simulator.cluster.ClaimController;
import dev.berth.simulator.cluster.Controllers;
import dev.berth.simulator.cluster.DisruptionController;
import dev.berth.simulator.cluster.Fault;
import dev.berth.simulator.cluster.Gpus;
import dev.berth.simulator.cluster.History;
import dev.berth.simulator.cluster.KubeScheduler;
import dev.berth.simulator.cluster.Kubelets;
import dev.berth.simulator.cluster.Pods;
import dev.berth.simulator.cluster.Watcher;
import dev.berth.simulator.cluster.Workload;
import dev.berth.simulator.cluster.World;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A simulated cluster with Berth in it. The same seed and the same calls give the same run. Changes
 * take effect as the clock runs, and {@link #view()} tells what came of them.
 */
public final class Simulation {
  /** Longer than any of Berth's back-offs and default times, and than two of them in a row. */
  private static final Duration QUIET_TIME = Duration.ofMinutes(12);

  private static final Duration LONGEST_WITH_FAULTS = Duration.ofMinutes(30);

  /** The chance, at each pause in a pass, that kube-scheduler calls just then. */
  private static final double VERB_DURING_PASS = 0.1;

  private static final int HISTORY_LINES = Integer.getInteger("berth.simulator.history", 60);

  private final long seed;
  private final World world;
  private final ApiServer api;
  private final Controllers controllers;
  private final DisruptionController budgets;
  private final KubeScheduler scheduler;
  private final Referee referee;
  private final Service service;
  private final Set<String> cordoned = new HashSet<>();

  private Simulation(long seed, Referee.Factory referees) {
    this.seed = seed;
    world = World.seeded(seed);
    api = new ApiServer(world);
    controllers = new Controllers(world, api);
    budgets = new DisruptionController(world, api);
    Kubelets.start(world, api, controllers);
    ClaimController.start(world, api);
    AttachController.start(world, api);
    Map<String, String> binding = new LinkedHashMap<>();
    referee = referees.create(world, api, binding);
    service = new Service(world, api, referee);
    scheduler = KubeScheduler.start(world, api, service, binding);
    service.duringPass(
        () -> {
          if (!world.agenda().inLockstep() && world.dice().chance(VERB_DURING_PASS)) {
            scheduler.tryNextPod();
          }
        });
  }

  public static Simulation seeded(long seed) {
    return seeded(seed, Referee.Factory.NONE);
  }

  public static Simulation seeded(long seed, Referee.Factory referee) {
    return new Simulation(seed, referee);
  }

  /** As the chart sets kube-scheduler and Berth up. Call it before the first run. */
  public Simulation offeringAllNodes() {
    scheduler.offerAllNodes();
    service.expectAllNodes();
    return this;
  }

  public View view() {
    return new View(world, api.facts(), service, referee);
  }

  public Simulation add(Nodes nodes) {
    for (NodeInfo node : nodes.build()) {
      put(node);
      nodes.publishFor(node.name(), api);
      if (!nodes.describeEquipment().isEmpty()) {
        changed(node.name(), "comes" + nodes.describeEquipment());
      }
    }
    return this;
  }

  public Simulation apply(DeviceFact.DeviceClass gpus) {
    api.putDevices(gpus);
    return changed("class " + gpus.name(), "serves " + gpus.extendedResource());
  }

  /** The node's driver publishes its slice again without the last device, which may be in use. */
  public Simulation loseADevice(String node) {
    ResourceSlice slice = api.facts().sliceOf(node);
    if (slice == null || slice.devices().size() == 1) {
      return this;
    }
    List<String> models =
        slice.devices().stream()
            .map(it -> String.valueOf(it.attributes().get(Gpus.MODEL)))
            .toList();
    api.putDevices(Gpus.slice(node, models.subList(0, models.size() - 1), slice.generation() + 1));
    return changed(node, "loses a device");
  }

  /**
   * Adds nodes as an autoscaler does: they are created now, where others have always been there.
   */
  public Simulation provision(Nodes nodes) {
    nodes.build().forEach(node -> put(node.withCreation(world.timestamp())));
    return this;
  }

  public Simulation put(NodeInfo node) {
    api.putNode(node);
    String state = node.schedulable() ? "" : node.ready() ? " cordoned" : " not ready";
    String taints = node.taints().isEmpty() ? "" : " tainted";
    return changed(node.name(), "(" + node.allocatable() + ") " + node.labels() + taints + state);
  }

  /** Null removes the annotation. */
  public Simulation annotateForMaintenance(String name, @Nullable String text) {
    api.putNode(view().node(name).withMaintenance(MaintenanceTime.parse(text)));
    return changed(name, text == null ? "has no maintenance" : "has maintenance at " + text);
  }

  /** The cluster is not quiet before that time has come. */
  public Simulation maintainIn(Duration time, String node) {
    Instant at = world.timestamp().plus(time);
    referee.expectsEmpty(node, at);
    expectChange(at, node, "is due for maintenance");
    return annotateForMaintenance(node, at.toString());
  }

  public Simulation cordon(String node) {
    return setSchedulable(node, false);
  }

  public Simulation uncordon(String node) {
    return setSchedulable(node, true);
  }

  private Simulation setSchedulable(String name, boolean schedulable) {
    NodeInfo node = view().node(name);
    if (schedulable) {
      cordoned.remove(name);
    } else {
      cordoned.add(name);
    }
    return put(node, schedulable, node.ready());
  }

  /** Its pods run on, as they do when a node is out of reach for a moment. */
  public Simulation setReady(String name, boolean ready) {
    return put(view().node(name), !cordoned.contains(name), ready);
  }

  private Simulation put(NodeInfo node, boolean open, boolean answers) {
    boolean ready = answers && !Kubelets.isDead(node);
    return put(
        new NodeInfo(
                node.name(),
                node.labels(),
                node.taints(),
                node.allocatable(),
                node.createdAt(),
                !open && ready,
                ready,
                node.marks())
            .withMaintenance(node.maintenance()));
  }

  /** The node is out of reach for good. Its pods are deleted, and none of them ever goes. */
  public Simulation kill(String name) {
    NodeInfo node = view().node(name);
    List<Taint> taints = List.of(new Taint(Kubelets.UNREACHABLE, "", Taint.Effect.NO_EXECUTE));
    put(
        new NodeInfo(
                name,
                node.labels(),
                taints,
                node.allocatable(),
                node.createdAt(),
                false,
                false,
                node.marks())
            .withMaintenance(node.maintenance()));
    view().pods().stream()
        .filter(pod -> Pods.isOnNode(pod) && Pods.nodeOf(pod).equals(name))
        .forEach(this::delete);
    return this;
  }

  public Simulation removeNode(String name) {
    cordoned.remove(name);
    api.write(Change.Kind.NODE, to -> to.removeNode(name));
    Optional.ofNullable(api.facts().sliceOf(name)).ifPresent(api::removeDevices);
    return changed(name, "is removed");
  }

  public Simulation apply(Queue queue) {
    QueueSpec old = api.facts().queue(queue.name());
    QueueSpec spec = queue.build(old == null ? world.timestamp() : old.createdAt());
    api.write(Change.Kind.QUEUE, to -> to.putQueue(spec));
    return changed("queue " + queue.name(), queue.toString());
  }

  /** Does nothing to a queue that is not declared. */
  public Simulation setStopped(String name, boolean stopped) {
    QueueSpec old = api.facts().queue(name);
    if (old == null) {
      return this;
    }
    QueueSpec spec = old.with(stopped ? QueueState.STOPPED : QueueState.RUNNING);
    api.write(Change.Kind.QUEUE, to -> to.putQueue(spec));
    return changed("queue " + name, stopped ? "is stopped" : "runs");
  }

  /** Null lifts it. Does nothing to a queue that is not declared. */
  public Simulation setMaxRuntime(String name, @Nullable Duration limit) {
    QueueSpec old = api.facts().queue(name);
    if (old == null || Objects.equals(old.options().limits().maxRuntime(), limit)) {
      return this;
    }
    QueueOptions options = old.options();
    QueueSpec spec =
        old.with(options.with(options.limits().withMaxRuntime(limit), options.users()));
    api.write(Change.Kind.QUEUE, to -> to.putQueue(spec));
    return changed("queue " + name, "has maxRuntime " + limit);
  }

  public Simulation labelNamespace(String name, Map<String, String> labels) {
    api.write(Change.Kind.NAMESPACE, to -> to.putNamespace(name, labels));
    return changed("namespace " + name, "is labelled " + labels);
  }

  public Simulation removeQueue(String name) {
    api.write(Change.Kind.QUEUE, to -> to.removeQueue(name));
    return changed("queue " + name, "is removed");
  }

  /** Its nodes are those that have the label with its name as the value. */
  public Simulation applyPartition(String name, String nodeLabel, PartitionSpec.Mode mode) {
    PartitionSpec old = api.facts().partitions().get(name);
    PartitionSpec spec =
        new PartitionSpec(
            name,
            old == null ? world.timestamp() : old.createdAt(),
            LabelSelector.of(nodeLabel, name),
            mode);
    api.write(Change.Kind.PARTITION, to -> to.putPartition(spec));
    return changed("partition " + name, "by " + nodeLabel + " is " + mode);
  }

  public Simulation removePartition(String name) {
    api.write(Change.Kind.PARTITION, to -> to.removePartition(name));
    return changed("partition " + name, "is removed");
  }

  public Simulation labelNode(String name, String key, String value) {
    NodeInfo node = view().node(name);
    Map<String, String> labels = new TreeMap<>(node.labels());
    labels.put(key, value);
    return put(
        new NodeInfo(
                name,
                labels,
                node.taints(),
                node.allocatable(),
                node.createdAt(),
                node.cordoned(),
                node.ready(),
                node.marks())
            .withMaintenance(node.maintenance()));
  }

  /** The cluster is not quiet before each window that opens or closes within a day has done so. */
  public Simulation apply(Reservation reservation) {
    ReservationSpec spec = reservation.build(world.timestamp());
    api.write(Change.Kind.RESERVATION, to -> to.putReservation(spec));
    for (ReservationSpec.Window window = spec.windowAt(world.now());
        window != null;
        window = spec.windowAt(window.end())) {
      referee.expectsOpening(spec.name(), window.start());
      expectChange(window.start(), "reservation " + spec.name(), "is due to open");
      expectChange(window.end(), "reservation " + spec.name(), "is due to close");
    }
    return changed("reservation " + spec.name(), spec.toString());
  }

  private void expectChange(Instant time, String subject, String detail) {
    Duration delay = Duration.between(world.now(), time);
    if (!delay.isNegative() && delay.toDays() == 0) {
      world.agenda().expect(delay, () -> changed(subject, detail));
    }
  }

  public Simulation removeReservation(String name) {
    api.write(Change.Kind.RESERVATION, to -> to.removeReservation(name));
    return changed("reservation " + name, "is removed");
  }

  public Simulation apply(Policy policy) {
    api.write(Change.Kind.POLICY, to -> to.setPolicy(policy));
    return changed(
        "policy",
        "%s %s %s %s".formatted(policy.order(), policy.placement(), policy.mode(), policy.times()));
  }

  /** Begins a new period of the order History. */
  public Simulation freeze(UsageSource totals) {
    PastUsage past = api.facts().past().advancedTo(world.now(), totals);
    api.write(Change.Kind.PAST_USAGE, to -> to.setPastUsage(past));
    return changed("past usage", "is read again");
  }

  /** Does as a remedy for the pod says, step by step. */
  public Simulation apply(List<Edits> steps, PodRef waiting) {
    Set<PodRef> members = new HashSet<>(steps.get(0).members());
    for (Edits step : steps) {
      apply(step, members);
      step.newPods().forEach(like -> members.add(controllers.addPodBeside(waiting, like)));
      changed(waiting, "gets a step of its remedy").runFor(RemedySearch.AT_LEISURE);
    }
    return this;
  }

  private void apply(Edits edits, Set<PodRef> members) {
    edits.queues().forEach(spec -> api.write(Change.Kind.QUEUE, to -> to.putQueue(spec)));
    if (edits.policy() != null) {
      apply(edits.policy());
    }
    edits.nodes().forEach(node -> cordoned.remove(node.name()));
    edits.nodes().forEach(this::put);
    edits.liftedBudgets().forEach(budget -> budgets.remove(budget.namespace(), budget.name()));
    edits
        .recreatedJobs(world.timestamp())
        .forEach(job -> api.write(Change.Kind.CONTROLLER, to -> to.putController(job)));
    for (PodInfo pod : view().pods()) {
      PodInfo edited = members.contains(pod.ref()) ? edits.edited(pod, world.timestamp()) : pod;
      if (edited.createdAt().equals(pod.createdAt())) {
        api.edit(pod.ref(), unused -> edited);
      } else {
        // It keeps its name, so its controller must not hear that it went.
        controllers.takeAsTemplate(edited);
        api.write(
            Change.Kind.POD,
            to -> {
              if (!(to instanceof Controllers)) {
                to.removePod(pod.ref());
              }
              to.putPod(edited);
            });
      }
    }
  }

  public Simulation submit(Workload workload) {
    changed("submit", workload.toString());
    controllers.submit(workload);
    return this;
  }

  public Simulation scale(Workload workload, int pods) {
    controllers.scale(workload, pods);
    return changed(workload.name(), "is scaled to " + pods);
  }

  public Simulation delete(Workload workload) {
    controllers.delete(workload);
    return changed(workload.name(), "is deleted");
  }

  public Simulation delete(PodInfo pod) {
    api.delete(pod.ref(), pod.spec().gracePeriod());
    return changed(pod.ref(), "is deleted");
  }

  public Simulation resize(PodInfo pod, Resources requests) {
    api.resize(pod, requests);
    return changed(pod.ref(), "now requests " + requests);
  }

  /** Annotates the pods that the workload has now. */
  public Simulation annotate(Workload workload, String key, String value) {
    view().pods(workload).forEach(pod -> api.annotate(pod, key, value));
    return changed(workload.name(), key + "=" + value);
  }

  /** Labels the pods that the workload has now. Null removes the label. */
  public Simulation label(Workload workload, String key, @Nullable String value) {
    view().pods(workload).forEach(pod -> api.edit(pod.ref(), it -> it.withLabel(key, value)));
    return changed(workload.name(), "is labelled " + key + "=" + value);
  }

  /** Puts the workload's pods under a PodDisruptionBudget. */
  public Simulation protect(Workload workload, int minAvailable) {
    LabelSelector selector = LabelSelector.of(Workload.APP, workload.name());
    return protect(workload.namespace(), workload.name(), selector, minAvailable);
  }

  public Simulation protect(String namespace, String name, LabelSelector pods, int minAvailable) {
    budgets.put(namespace, name, pods, minAvailable);
    return changed("budget " + namespace + "/" + name, "minAvailable " + minAvailable);
  }

  public Simulation unprotect(Workload workload) {
    budgets.remove(workload.namespace(), workload.name());
    return changed("budget " + workload.name(), "is removed");
  }

  /** kube-scheduler keeps the workload off the node, for a reason that Berth cannot see. */
  public Simulation turnDown(Workload workload, String node) {
    scheduler.refuse((pod, name) -> name.equals(node) && workload.owns(pod));
    referee.turnsDown(workload, node);
    return changed(workload.name(), "is turned down on " + node);
  }

  /** See {@link KubeScheduler#wakeOnEveryEvent}. */
  public Simulation wakeOnEveryEvent() {
    scheduler.wakeOnEveryEvent();
    return this;
  }

  /**
   * Ends the races: from now on nothing lags, and Berth hears of everything before its next pass.
   * See {@link dev.berth.simulator.cluster.Stage}.
   */
  public Simulation inLockstep() {
    world.agenda().enterLockstep();
    return this;
  }

  public Simulation allow(Fault fault, double chance) {
    world.dice().allow(fault, chance);
    return this;
  }

  /**
   * Plants a fault: changes of that kind reach the planner, but not the referee, through a liar.
   */
  public Simulation mislead(Change.Kind kind, UnaryOperator<Watcher> liar) {
    service.mislead(kind, liar);
    return this;
  }

  public Simulation restart() {
    service.restart();
    return this;
  }

  public Simulation withoutRecords() {
    service.dropRecords();
    return this;
  }

  public Simulation restartAfterEvictions(int count) {
    service.crashAfterEvictions(count);
    return this;
  }

  public Simulation runFor(Duration time) {
    Instant end = world.now().plus(time);
    return reportingFailure(
        () -> {
          while (world.agenda().step(end)) {
            referee.stepped();
          }
        });
  }

  /** Runs until no pod has started or stopped for a long time, then again with the faults off. */
  public Simulation runUntilQuiet() {
    return reportingFailure(
        () -> {
          // Faults can keep a cluster busy for ever, so they get a limit.
          awaitQuiet(world.now().plus(LONGEST_WITH_FAULTS));
          world.dice().stopFaults();
          if (world.dice().anyStruck()) {
            world.agenda().expect(Duration.ZERO, () -> {});
          }
          awaitQuiet(Instant.MAX);
          referee.quiet();
        });
  }

  private void awaitQuiet(Instant limit) {
    while (world.now().isBefore(limit)
        && world.agenda().step(world.agenda().busyUntil().plus(QUIET_TIME))) {
      referee.stepped();
    }
  }

  private Simulation changed(Object subject, String detail) {
    world.log(History.Kind.CHANGED, subject, detail);
    world.agenda().expect(Duration.ZERO, () -> {});
    return this;
  }

  private Simulation reportingFailure(Runnable run) {
    try {
      run.run();
      return this;
    } catch (AssertionError | RuntimeException failure) {
      throw new AssertionError(
          "seed %d: %s%n%s%n%s"
              .formatted(
                  seed,
                  failure instanceof AssertionError ? failure.getMessage() : failure,
                  world.history().tail(HISTORY_LINES),
                  referee.describe()),
          failure);
    }
  }
}
