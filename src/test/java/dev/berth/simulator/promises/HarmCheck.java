package dev.berth.simulator.promises;

import dev.berth.core.action.Action;
import dev.berth.core.model.PodInfo;
import dev.berth.core.model.disruption.EvictionMark;
import dev.berth.core.model.policy.Policy;
import dev.berth.core.verbs.NodeVictims;
import dev.berth.simulator.cluster.Denial;
import dev.berth.simulator.cluster.Pods;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Follows each victim from its mark to its eviction, and has each set of victims judged once. */
final class HarmCheck {
  private final Knowledge known;
  private final Instant since;
  private final StruckGangs struck;
  private final Consumer<Unit> roomIsMadeFor;

  private final Set<String> judged = new HashSet<>();

  HarmCheck(Knowledge known, StruckGangs struck, Consumer<Unit> roomIsMadeFor) {
    this.known = known;
    since = known.now();
    this.struck = struck;
    this.roomIsMadeFor = roomIsMadeFor;
  }

  void check(List<Action> actions) {
    judged.retainAll(known.plan.victims());
    known.deadlines.noteWaits();
    // Marks first, since a set of victims is judged by all the marks of its step.
    for (Action action :
        actions.stream().sorted(Comparator.comparing(Action.Evict.class::isInstance)).toList()) {
      PodInfo pod = known.facts.pod(action.pod().uid());
      Promise.LIMITS_ON_HARM.require(
          pod == null || pod.managed(), () -> action + " touches a pod that Berth does not manage");
      if (pod != null && action instanceof Action.Mark mark) {
        checkMark(pod, mark.mark());
      } else if (pod != null && action instanceof Action.Evict evict) {
        checkEviction(pod, evict.gracePeriod());
        Promise.LIMITS_ON_HARM.require(
            !evict.despiteBudget() || known.deadlines.mayBeDeleted(pod),
            () -> pod.ref() + " is deleted, though no deadline of its budget has passed");
      } else if (pod != null && action instanceof Action.ShortenGrace shorter) {
        new SlowExitCheck(known).checkShortened(pod, shorter.gracePeriod());
      }
    }
  }

  /** Judges all victims but {@code except} at once, as if their notice had run out. */
  void checkAnnounced(List<Action> actions, Set<String> except) {
    check(actions);
    judged.addAll(except);
    for (PodInfo pod : known.facts.pods()) {
      if (known.plan.victims().contains(pod.ref().uid()) && !judged.contains(pod.ref().uid())) {
        judgeSet(pod, known.askerOf(pod));
      }
    }
  }

  private void checkMark(PodInfo pod, @Nullable EvictionMark mark) {
    String uid = pod.ref().uid();
    boolean isFirst = pod.status().mark() == null && known.marksSent.get(uid) == null;
    new DrainCheck(known).checkNotice(pod, mark);
    known.marksSent.put(uid, mark);
    NameCheck.check(pod.ref(), mark == null ? "" : mark.asker());
    PodInfo asker =
        mark == null || mark.askerUid() == null ? null : known.facts.pod(mark.askerUid());
    Promise.NO_WORSE_THAN_STOCK.require(
        asker == null || !Denial.BINDING.appliesTo(asker),
        () -> pod.ref() + " is a victim of a pod that cannot be bound");
    if (mark != null && isFirst) {
      Duration notice = known.timesOf(known.shares().queueOf(pod)).notice();
      Promise.HOW_TO_EVICT.require(
          notice.isZero() || !mark.deadline().isBefore(known.now().plus(notice)),
          () -> "%s gets less notice than %s".formatted(pod.ref(), notice));
    }
  }

  private void checkEviction(PodInfo pod, Duration gracePeriod) {
    EvictionMark mark = pod.status().mark();
    Duration maxGrace = known.timesOf(known.shares().queueOf(pod)).maxGrace();
    Duration own = pod.spec().gracePeriod();
    Promise.HOW_TO_EVICT.require(
        gracePeriod.equals(own.compareTo(maxGrace) < 0 ? own : maxGrace),
        () -> "%s gets %s to stop".formatted(pod.ref(), gracePeriod));
    if (mark != null && !judged.contains(pod.ref().uid())) {
      judgeSet(pod, known.askerOf(pod));
    }
    Promise.HOW_TO_EVICT.require(
        mark != null && !mark.deadline().isAfter(known.now()),
        () -> pod.ref() + " is evicted before its notice has run out");
    Promise.NO_WORSE_THAN_STOCK.require(
        !Denial.EVICTION.appliesTo(pod),
        () -> "a dry run would have shown that " + pod.ref() + " stays");
    known.evicts(pod);
    Unit unit = known.census().unitOf(pod.ref().uid());
    if (unit != null && unit.isGang()) {
      // An extra pod goes with its gang, and may be all that is left of it by then.
      struck.evicts(
          pod.ref(),
          Stream.concat(Stream.of(unit), known.census().extrasOf(unit).stream())
              .flatMap(part -> part.bound().stream()));
    }
  }

  private void judgeSet(PodInfo first, String askerName) {
    Unit gang = gangOf(first);
    Unit asker =
        known.census().units().stream()
            .filter(each -> askerName.startsWith(each + " of ") && !each.waiting().isEmpty())
            .findFirst()
            .orElse(null);
    List<PodInfo> pods = new ArrayList<>();
    for (PodInfo pod : known.facts.pods()) {
      if (known.askerOf(pod).equals(askerName)
          && Pods.isLive(pod)
          && known.plan.victims().contains(pod.ref().uid())
          && !judged.contains(pod.ref().uid())) {
        pods.add(pod);
      }
    }
    DrainCheck drain = new DrainCheck(known);
    if (DrainCheck.isNamedIn(askerName) && (drain.hasCause(first) || !isBroken(gang))) {
      pods.retainAll(drain.checkEviction(first, judged));
    } else if (gang != null && isBroken(gang)) {
      pods.removeIf(pod -> !Census.workloadOf(pod).equals(gang.workload));
      checkRollback(gang, pods);
    } else {
      Promise.NO_USELESS_EVICTION.require(
          asker != null,
          () -> "%s is evicted for %s, who does not wait".formatted(first.ref(), askerName));
      if (asker != null) {
        // What is left of a broken gang keeps its mark, but no longer goes for the asker.
        pods.removeIf(pod -> isBroken(gangOf(pod)));
        // A victim that passes to another asker keeps its old mark until that asker's dry runs
        // pass.
        Map<String, String> askers = known.plan.askers();
        pods.removeIf(
            pod -> !Objects.equals(askers.get(pod.ref().uid()), askers.get(first.ref().uid())));
        new EvictionCheck(known, asker, pods).check();
        roomIsMadeFor.accept(asker);
      }
    }
    pods.forEach(pod -> judged.add(pod.ref().uid()));
  }

  private @Nullable Unit gangOf(PodInfo pod) {
    Unit unit = known.census().unitOf(pod.ref().uid());
    return unit == null || unit.isGang() ? unit : unit.gang;
  }

  /** Whether the gang is short of members, and an eviction or {@code gangTimeout} is the cause. */
  private boolean isBroken(@Nullable Unit gang) {
    Instant latest = known.now().minus(known.facts.policy().gangTimeout());
    return gang != null
        && gang.bound().stream().filter(pod -> !known.isLeaving(pod)).count() < gang.needed
        && (struck.contains(gang)
            || gang.waiting().stream().anyMatch(pod -> !pod.createdAt().isAfter(latest))
            || known.exemptions.use(Exemption.LOST_WHILE_DOWN, lostAMemberUnseen(gang)));
  }

  /** A new planner cannot tell a member that a user deleted from one that was evicted. */
  private boolean lostAMemberUnseen(Unit gang) {
    return gang.bound().stream()
        .map(pod -> pod.status().mark())
        .allMatch(
            mark ->
                mark != null
                    && !mark.deadline().isAfter(since)
                    && (gang.isIncomplete()
                        || gang.waiting().stream()
                            .anyMatch(pod -> !pod.createdAt().isBefore(mark.deadline()))));
  }

  private void checkRollback(Unit gang, List<PodInfo> pods) {
    Promise.HOW_TO_EVICT.require(
        known.facts.policy().mode() == Policy.Mode.ENFORCE,
        () -> gang + " is rolled back, though eviction is off");
    Promise.GANGS_WHOLE.require(
        gang.bound().stream()
            .allMatch(
                pod ->
                    pods.contains(pod) || judged.contains(pod.ref().uid()) || known.isLeaving(pod)),
        () -> "only part of " + gang + " is rolled back");
    Promise.LIMITS_ON_HARM.require(
        Victims.budgetsAllow(known, pods), () -> "a budget forbids rolling back " + gang);
  }

  /** kube-scheduler deletes without asking a budget, so it may only hurry victims along. */
  void checkPreemption(PodInfo asker, List<NodeVictims> reply) {
    if (!asker.managed()) {
      Promise.HOW_TO_EVICT.require(!reply.isEmpty(), () -> "preempt blocks " + asker.ref());
    } else if (known.facts.policy().mode() == Policy.Mode.ENFORCE) {
      for (String uid : reply.stream().flatMap(node -> node.podUids().stream()).toList()) {
        PodInfo pod = known.facts.pod(uid);
        Promise.LIMITS_ON_HARM.require(
            pod != null
                && judged.contains(uid)
                && (pod.status().runningSince() == null || known.facts.budgetsOf(pod).isEmpty()),
            () ->
                "preempt lets %s delete %s".formatted(asker.ref(), pod == null ? uid : pod.ref()));
      }
    }
  }
}
