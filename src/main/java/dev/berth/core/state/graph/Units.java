package dev.berth.core.state.graph;

import dev.berth.core.decision.Refusal;
import dev.berth.core.model.devices.Demand;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Forms each workload's pods into units. A pod outside any gang is done at once. A workload with a
 * gang is regrouped as a whole, once for each batch of changes.
 */
final class Units {
  private final Ledger ledger;
  private final Partitions.Rule partitions;
  private final Changes changes;
  private final Set<Workload> toRegroup = new LinkedHashSet<>();

  Units(Ledger ledger, Partitions.Rule partitions, Changes changes) {
    this.partitions = partitions;
    this.ledger = ledger;
    this.changes = changes;
  }

  /** The pod is new or gone, or what it asks for has changed. It was in {@code former}. */
  void podChanged(Pod pod, @Nullable Workload former) {
    Workload workload = pod.workload;
    if (former != null) {
      regroupLater(former);
    }
    if (pod.unit != null && !pod.isBound()) {
      changes.touch(pod.unit);
    }
    if (workload == null || !pod.isLive()) {
      leaveUnit(pod);
    }
    if (workload != null && !regroupLater(workload) && pod.isLive()) {
      makeSingle(pod);
    } else if (pod.unit != null && !pod.unit.workload.equals(workload)) {
      leaveUnit(pod);
    }
    if (pod.unit != null) {
      pod.unit.account.demandVersion++;
    }
  }

  void podBound(Pod pod) {
    Unit unit = pod.unit;
    if (unit != null && unit.leftOut() != null) {
      unit.account.demandVersion++;
      changes.touch(unit);
    }
    if (pod.workload != null && !regroupLater(pod.workload) && unit != null) {
      unit.problem = null;
    }
  }

  /** Returns whether the workload has a gang to regroup, or a driver that changed. */
  boolean regroupLater(Workload workload) {
    boolean asAWhole =
        workload.podsNamingAGang > 0 || workload.gang != null || workload.driversChanged;
    if (asAWhole) {
      toRegroup.add(workload);
    }
    return asAWhole;
  }

  boolean isSettled() {
    return toRegroup.isEmpty();
  }

  void regroup() {
    for (Workload workload : List.copyOf(toRegroup)) {
      toRegroup.remove(workload);
      regroup(workload);
      changes.touchGang(workload);
    }
  }

  private void regroup(Workload workload) {
    workload.driversChanged = false;
    Roster roster = Roster.of(workload);
    Refusal formerProblem = workload.gang == null ? null : workload.gang.problem;
    Unit gang = null;
    if (roster != null) {
      List<Account> accounts = partitions.accountsOf(roster.leader(), roster.members());
      gang = workload.gang != null ? workload.gang : new Unit(workload, accounts.get(0), true);
      fill(gang, roster.members(), accounts, roster.priority(), roster.problem());
    }
    workload.gang = gang;
    workload.roles = roster == null ? Map.of() : roster.roles();
    workload.gangShort = roster != null && roster.isShort();
    boolean started = gang == null || gang.hasStarted();
    // Extra pods wait for their gang's reason, and one that lacks a role can have many of them.
    boolean extrasHaveNews =
        started != workload.gangStarted
            || (gang != null && !Objects.equals(formerProblem, gang.problem));
    Set<Pod> members = new HashSet<>(roster == null ? List.of() : roster.members());
    for (Pod pod :
        workload.pods.stream().filter(pod -> pod.isLive() && !members.contains(pod)).toList()) {
      if (roster == null || gang == null || pod.options.minPods() == null) {
        makeSingle(pod);
      } else {
        // An extra shares its gang's queue and never outranks it, so that it goes first.
        makeSingle(
            pod,
            List.of(gang.account),
            Math.min(pod.assignment().priority(), gang.priority),
            roster.dissenters().getOrDefault(pod, pod.problem()));
      }
      if (extrasHaveNews && !pod.isBound()) {
        changes.touch(pod.unit());
      }
    }
    workload.gangStarted = started;
  }

  private void makeSingle(Pod pod) {
    makeSingle(
        pod, partitions.accountsOf(pod, List.of(pod)), pod.assignment().priority(), pod.problem());
  }

  private void makeSingle(
      Pod pod, List<Account> accounts, int priority, @Nullable Refusal problem) {
    if (pod.unit != null && pod.unit.isGang()) {
      leaveUnit(pod);
    }
    Unit unit = pod.unit != null ? pod.unit : new Unit(pod.workload(), accounts.get(0), false);
    unit.workload = pod.workload();
    fill(unit, List.of(pod), accounts, priority, problem);
  }

  /** A worker never outranks its driver, so that it goes first. */
  private static int underDriver(Workload workload, Account account, int priority) {
    Pod driver = workload.driver();
    return driver != null && driver.assignment().account().equals(account)
        ? Math.min(priority, driver.assignment().priority())
        : priority;
  }

  private void fill(
      Unit unit, List<Pod> pods, List<Account> accounts, int asked, @Nullable Refusal problem) {
    // A unit that has fallen back may be in flight there.
    Account account = accounts.contains(unit.account) ? unit.account : accounts.get(0);
    if (unit.setChoices(accounts) && pods.stream().noneMatch(Pod::isBound)) {
      changes.touch(unit);
    }
    int priority = underDriver(unit.workload, account, asked);
    unit.usesDevices = null;
    if (!unit.pods.equals(pods)
        || !unit.account.equals(account)
        || unit.priority != priority
        || !Objects.equals(unit.problem, problem)) {
      Set<Pod> staying = new HashSet<>(pods);
      unit.pods.stream().filter(pod -> !staying.contains(pod)).forEach(this::detach);
      pods.stream().filter(pod -> !unit.equals(pod.unit)).forEach(this::leaveUnit);
      pods.forEach(pod -> pod.unit = unit);
      if (!unit.account.equals(account)) {
        unit.account.units.remove(unit);
        unit.account.demandVersion++;
      }
      unit.pods = pods;
      unit.account = account;
      unit.priority = priority;
      unit.problem = problem;
      account.units.add(unit);
      account.demandVersion++;
      changes.touch(unit);
    }
    for (Pod pod : pods) {
      if (!account.equals(pod.chargedTo)) {
        ledger.change(pod, () -> pod.chargedTo = account);
        changes.freeRoom();
      }
    }
  }

  /** A gang takes its extras along. {@code demands} gives a pod's figures once it is there. */
  void move(Unit unit, Account account, Function<Pod, Demand> demands) {
    if (unit.account.equals(account)) {
      return;
    }
    List<Pod> pods = new ArrayList<>(unit.pods);
    if (unit.isGang()) {
      unit.workload.pods.stream()
          .filter(pod -> pod.unit != null && unit.equals(pod.unit.gangAbove()))
          .forEach(pods::add);
    }
    for (Pod pod : pods) {
      Unit moved = pod.unit();
      moved.account.units.remove(moved);
      moved.account.demandVersion++;
      moved.account = account;
      account.units.add(moved);
      ledger.change(pod, () -> pod.chargedTo = account);
      Demand demand = demands.apply(pod);
      if (!demand.equals(pod.demand)) {
        ledger.change(pod, () -> pod.demand(demand));
        moved.usesDevices = null;
      }
    }
    account.demandVersion++;
  }

  private void leaveUnit(Pod pod) {
    Unit unit = pod.unit;
    if (unit == null) {
      return;
    }
    detach(pod);
    unit.usesDevices = null;
    unit.pods = unit.podsWhere(member -> !member.equals(pod));
    unit.account.demandVersion++;
    if (unit.isGone()) {
      unit.account.units.remove(unit);
    }
    changes.touch(unit);
  }

  private void detach(Pod pod) {
    Hold hold = pod.hold;
    if (hold != null && hold.stage() != Hold.Stage.PASSED) {
      ledger.setHold(pod, null);
      changes.touch(hold.node());
      changes.freeRoom();
    }
    pod.unit = null;
  }
}
