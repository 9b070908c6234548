package dev.berth.core.report;

import static java.util.Objects.requireNonNull;

import dev.berth.core.book.Book;
import dev.berth.core.book.Evictions;
import dev.berth.core.decision.Decision;
import dev.berth.core.decision.Outcome;
import dev.berth.core.decision.Reason;
import dev.berth.core.decision.Refusal;
import dev.berth.core.decision.Why;
import dev.berth.core.decision.log.DecisionLog;
import dev.berth.core.decision.log.DecisionQuery;
import dev.berth.core.explain.WaitGrounds;
import dev.berth.core.model.Keys;
import dev.berth.core.model.PodRef;
import dev.berth.core.model.Resources;
import dev.berth.core.model.disruption.EvictionMark;
import dev.berth.core.model.policy.TimeLimit;
import dev.berth.core.queue.Queue;
import dev.berth.core.queue.QueueTree;
import dev.berth.core.state.ClusterState;
import dev.berth.core.state.graph.Eviction;
import dev.berth.core.state.graph.Hold;
import dev.berth.core.state.graph.Pod;
import dev.berth.core.volumes.PodVolumes;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Answers how one pod stands now. It changes nothing. */
public final class Inquiry {
  private static final int DECISIONS_SHOWN = 10;

  private final ClusterState state;
  private final QueueTree queues;
  private final Book book;
  private final Evictions evictions;
  private final Reporter reporter;
  private final String namespace;
  private final String name;
  private final List<Decision> history;

  public Inquiry(
      ClusterState state,
      QueueTree queues,
      DecisionLog decisions,
      Book book,
      Evictions evictions,
      Reporter reporter,
      String namespace,
      String name) {
    this.state = state;
    this.queues = queues;
    this.book = book;
    this.evictions = evictions;
    this.reporter = reporter;
    this.namespace = namespace;
    this.name = name;
    history = decisions.find(DecisionQuery.ofPod(namespace, name), Integer.MAX_VALUE);
  }

  public Why answer() {
    // A pod that only a verb has shown may share its name with one that the watch still shows.
    Pod pod =
        state.index().inNamespace(namespace).stream()
            .filter(each -> each.ref().name().equals(name))
            .max(Pod.BY_AGE)
            .orElse(null);
    if (pod == null && !history.isEmpty()) {
      // The index leaves out pods that have finished.
      pod = state.pod(history.get(0).pod().uid());
    }
    if (pod == null) {
      pod = state.lifetimes().endedForItsTime(namespace, name);
    }
    if (pod == null) {
      return absent();
    }
    if (!pod.info().managed()) {
      return plain(
          Why.State.UNMANAGED,
          "Berth does not manage it: its schedulerName is not one that Berth serves, or its"
              + " namespace is excluded.",
          "To have Berth plan it, create it with a schedulerName that Berth serves.",
          pod.status().node());
    }
    Decision evicted = latest(pod.ref(), Outcome.EVICTED);
    if (evicted != null) {
      return of(Why.State.EVICTED, evicted);
    }
    if (pod.status().isOutOfTime()) {
      return outOfTime(requireNonNull(pod.status().timeNotice()).message(), pod.status().node());
    }
    if (!pod.isLive()) {
      return ended(pod);
    }
    if (pod.isWaiting()) {
      return waiting(pod);
    }
    return pod.isVictim() ? marked(pod) : running(pod);
  }

  private Why absent() {
    if (history.isEmpty()) {
      return plain(
          Why.State.UNKNOWN,
          "Berth knows no such pod that waits or runs, and has no decision about one.",
          "Check the name and the namespace. Old decisions are dropped, and a restart keeps only"
              + " evictions.",
          null);
    }
    // An eviction that was recalled late has a newer id than its time would give it.
    Decision last = Collections.max(history, Comparator.comparing(Decision::at));
    if (last.reason() == Reason.TIME_LIMIT_REACHED) {
      return outOfTime(last.message(), last.node());
    }
    Decision evicted = latest(last.pod(), Outcome.EVICTED);
    return evicted != null
        ? of(Why.State.EVICTED, evicted)
        : plain(
            Why.State.GONE, "It is gone, and Berth has no record of evicting it.", "", last.node());
  }

  private Why outOfTime(String message, @Nullable String node) {
    Reason reason = Reason.TIME_LIMIT_REACHED;
    return new Why(
        namespace,
        name,
        Why.State.ENDED,
        reason,
        "It was ended, because it reached its queue's limits.maxRuntime.",
        message + ".",
        "Split the work or resume it from a checkpoint, use another queue, or raise the Queue's"
            + " limits.maxRuntime.",
        node,
        null,
        null,
        null,
        shown());
  }

  private Why ended(Pod pod) {
    EvictionMark mark = pod.status().mark();
    if (mark != null && pod.isTerminating()) {
      String summary = "It is terminating with Berth's mark, and its status names the asker.";
      return plain(Why.State.EVICTED, summary, "", pod.status().node());
    }
    String summary =
        pod.isTerminating()
            ? "It is being deleted, and Berth has no record of evicting it."
            : "It has finished.";
    return plain(Why.State.ENDED, summary, "", pod.status().node());
  }

  private Why waiting(Pod pod) {
    Refusal refusal = book.refusalOf(pod);
    if (refusal != null) {
      WaitGrounds found = reporter.groundsNow(pod, refusal);
      return of(
          Why.State.WAITING, reporter.unrecorded(pod, refusal.reason(), found), found.headline());
    }
    String node = requireNonNull(pod.node()).name();
    return plain(
        Why.State.STARTING,
        "Its room on node " + node + " is free and held, and kube-scheduler has yet to bind it.",
        adviceOnASlowStart(pod),
        node);
  }

  private String adviceOnASlowStart(Pod pod) {
    if (pod.status().behindGate()) {
      return "It still has the gate %s. If this lasts, check that Berth may patch pods."
          .formatted(Keys.GATE);
    }
    PodVolumes volumes = state.volumes().of(pod);
    String claim = volumes == null ? null : volumes.unboundClaim();
    return claim != null && pod.hasReached(Hold.Stage.PASSED)
        ? "Its claim %s has no volume yet. If this lasts, see the claim's Events, and check that its provisioner runs."
            .formatted(claim)
        : "If this lasts, see its FailedScheduling Event, and check that kube-scheduler runs.";
  }

  private Why marked(Pod pod) {
    Eviction eviction = evictions.of(pod);
    return eviction == null
        ? plain(Why.State.MARKED, "It is being evicted.", "", pod.status().node())
        : of(Why.State.MARKED, reporter.marked(pod, eviction));
  }

  private Why running(Pod pod) {
    Queue queue = queues.of(pod.account());
    Instant maintenance = requireNonNull(pod.node()).maintenanceAt();
    String summary =
        "It runs on node "
            + pod.status().node()
            + ", in queue "
            + queue.account().title()
            + standing(pod, queue)
            + (pod.hasFallenBack() ? " It fell back to that partition, and stays there." : "")
            + timeLimit(pod)
            + (requireNonNull(pod.node()).isKnown() && !requireNonNull(pod.node()).info().ready()
                ? " But that node is not ready."
                : "")
            + (maintenance == null ? "" : " That node must be empty by " + maintenance + ".");
    Decision placed = latest(pod.ref(), Outcome.PLACED);
    return new Why(
        namespace,
        name,
        Why.State.RUNNING,
        placed == null ? null : placed.reason(),
        summary,
        summary,
        "",
        pod.status().node(),
        null,
        null,
        placed == null ? null : placed.tree(),
        shown());
  }

  private String timeLimit(Pod pod) {
    TimeLimit limit = state.lifetimes().limitOf(pod);
    Instant end = state.lifetimes().endByLimit(pod, reporter.now());
    return limit == null || end == null
        ? ""
        : " Berth will end it at %s, because %s."
            .formatted(end.truncatedTo(ChronoUnit.SECONDS), limit.describe());
  }

  private static String standing(Pod pod, Queue queue) {
    if (pod.isGuest()) {
      return ", as a guest of partition " + requireNonNull(pod.node()).partition().name() + ".";
    }
    Resources request = pod.requests();
    boolean anyCovered = queue.entitles(request, request);
    if (!anyCovered) {
      return ", and requests nothing that a guarantee covers.";
    }
    return queue.excess(pod.account().usage(), request) > 0
        ? ", which is borrowing."
        : ", which is within its guarantee.";
  }

  private @Nullable Decision latest(PodRef pod, Outcome outcome) {
    return history.stream()
        .filter(decision -> decision.outcome() == outcome && decision.pod().equals(pod))
        .findFirst()
        .orElse(null);
  }

  private List<Decision> shown() {
    return history.stream().limit(DECISIONS_SHOWN).toList();
  }

  private Why of(Why.State standing, Decision decision) {
    String summary = decision.summary();
    String verb = standing == Why.State.MARKED ? "is to be evicted" : "was evicted";
    return of(
        standing,
        decision,
        summary.length() <= Why.LONGEST_CAUSE
            ? summary
            : "It %s, because %s.".formatted(verb, decision.reason().summary()));
  }

  private Why of(Why.State standing, Decision decision, String cause) {
    return new Why(
        namespace,
        name,
        standing,
        decision.reason(),
        cause,
        decision.summary(),
        decision.remedy(),
        decision.node(),
        decision.counterpart(),
        standing == Why.State.WAITING ? decision.pod() : null,
        decision.tree(),
        shown());
  }

  private Why plain(Why.State standing, String summary, String remedy, @Nullable String node) {
    return new Why(
        namespace, name, standing, null, summary, summary, remedy, node, null, null, null, shown());
  }
}
