package dev.berth.simulator;

import dev.berth.core.decision.Decision;
import dev.berth.core.decision.Reason;
import dev.berth.core.decision.Refusal;
import dev.berth.core.model.NodeInfo;
import dev.berth.core.model.PodInfo;
import dev.berth.core.model.PodStatus.Phase;
import dev.berth.core.plan.Planner;
import dev.berth.core.queue.QueueReport;
import dev.berth.core.report.PlanSnapshot;
import dev.berth.core.reservations.ReservationReport;
import dev.berth.simulator.cluster.Facts;
import dev.berth.simulator.cluster.Fault;
import dev.berth.simulator.cluster.History;
import dev.berth.simulator.cluster.Pods;
import dev.berth.simulator.cluster.Workload;
import dev.berth.simulator.cluster.World;
import java.time.Instant;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Reads a simulation as it stands at each call. */
public final class View {
  private final World world;
  private final Facts facts;
  private final Service service;
  private final Referee referee;

  View(World world, Facts facts, Service service, Referee referee) {
    this.world = world;
    this.facts = facts;
    this.service = service;
    this.referee = referee;
  }

  public Instant now() {
    return world.now();
  }

  public List<NodeInfo> nodes() {
    return List.copyOf(facts.nodes());
  }

  public NodeInfo node(String name) {
    NodeInfo node = facts.node(name);
    if (node == null) {
      throw new IllegalArgumentException("there is no node " + name);
    }
    return node;
  }

  public List<PodInfo> pods() {
    return List.copyOf(facts.pods());
  }

  public List<PodInfo> pods(Workload workload) {
    return facts.pods().stream().filter(workload::owns).toList();
  }

  /** Its pods that are bound, and neither finished nor terminating. */
  public List<PodInfo> running(Workload workload) {
    return pods(workload).stream().filter(Pods::isLive).filter(Pods::isOnNode).toList();
  }

  public List<PodInfo> waiting(Workload workload) {
    return pods(workload).stream().filter(Pods::isWaiting).toList();
  }

  public List<PodInfo> succeeded(Workload workload) {
    return pods(workload).stream().filter(pod -> pod.status().phase() == Phase.SUCCEEDED).toList();
  }

  /** The nodes of its running pods. */
  public List<String> nodesOf(Workload workload) {
    return running(workload).stream().map(Pods::nodeOf).distinct().sorted().toList();
  }

  public List<String> racksOf(Workload workload) {
    return nodesOf(workload).stream()
        .map(name -> node(name).labels().getOrDefault(Nodes.RACK, ""))
        .distinct()
        .toList();
  }

  /** Why Berth says that its pods wait. */
  public Set<Reason> reasons(Workload workload) {
    Map<String, Refusal> waits = plan().waits();
    Set<Reason> reasons = EnumSet.noneOf(Reason.class);
    for (PodInfo pod : waiting(workload)) {
      Refusal refusal = waits.get(pod.ref().uid());
      if (refusal != null) {
        reasons.add(refusal.reason());
      }
    }
    return reasons;
  }

  /** Every pod that was evicted or preempted so far. */
  public List<History.Event> evictions() {
    return history().events().stream()
        .filter(e -> e.kind() == History.Kind.EVICTED || e.kind() == History.Kind.PREEMPTED)
        .toList();
  }

  public List<History.Event> evictions(Workload workload) {
    String prefix = workload.namespace() + "/" + workload.name();
    return evictions().stream()
        .filter(e -> e.subject().substring(0, e.subject().lastIndexOf('-')).equals(prefix))
        .toList();
  }

  /** What Berth recorded, through all its restarts. */
  public List<Decision> decisions() {
    return Collections.unmodifiableList(service.decisions());
  }

  public History history() {
    return world.history();
  }

  public int timesStruck(Fault fault) {
    return world.dice().timesStruck(fault);
  }

  public Referee referee() {
    return referee;
  }

  public Planner planner() {
    return service.planner();
  }

  public PlanSnapshot plan() {
    return service.planner().snapshot();
  }

  public ReservationReport reservation(String name) {
    return service.planner().reservationReports().stream()
        .filter(report -> report.spec().name().equals(name))
        .findFirst()
        .orElseThrow(() -> new IllegalArgumentException("there is no reservation " + name));
  }

  public QueueReport queue(String name) {
    return service.planner().queueReports().stream()
        .filter(report -> report.name().equals(name))
        .findFirst()
        .orElseThrow(() -> new IllegalArgumentException("there is no queue " + name));
  }
}
