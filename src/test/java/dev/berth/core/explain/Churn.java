package dev.berth.core.explain;

import static dev.berth.core.Facts.cpus;
import static dev.berth.core.Facts.gpus;
import static dev.berth.core.Facts.node;
import static dev.berth.core.Facts.pod;
import static dev.berth.core.Facts.queue;

import dev.berth.core.Facts;
import dev.berth.core.FakeOutbox;
import dev.berth.core.action.Action;
import dev.berth.core.action.EvictionAnswer;
import dev.berth.core.model.PodInfo;
import dev.berth.core.model.PodRef;
import dev.berth.core.model.PodStatus;
import dev.berth.core.model.Resources;
import dev.berth.core.model.disruption.EvictionMark;
import dev.berth.core.plan.Planner;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * A planner, and the least of a cluster that binds what it nominates and deletes what it evicts.
 */
final class Churn {
  private static final int RACK_SIZE = 40;

  private Instant now = Facts.START;
  private final Deque<Action> actions = new ArrayDeque<>();
  final Planner planner = new Planner(() -> now, new FakeOutbox(actions::add));
  private final Map<PodRef, PodInfo> pods = new HashMap<>();
  private final Deque<PodRef> oldestFirst = new ArrayDeque<>();
  private int jobs;

  /** Each node has 8 cpus and 8 GPUs, and queue {@code owner} is guaranteed half of the cpus. */
  Churn(int nodes) {
    for (int i = 0; i < nodes; i++) {
      planner.putNode(node("node-" + i, "rack-" + i / RACK_SIZE, cpus(8).plus(gpus(8))));
    }
    planner.putQueue(queue("owner", cpus(4L * nodes), Resources.NONE));
    planner.putQueue(queue("borrower", Resources.NONE, Resources.NONE));
  }

  void submit(String namespace, int size, Resources requests, boolean gang) {
    String job = "training-job-" + jobs++;
    for (int i = 0; i < size; i++) {
      Facts.PodFacts pod = pod(job + "-" + i, requests).in(namespace).aged(-jobs);
      PodInfo info = (gang ? pod.gang(job, size) : pod.ownedBy("Job", job)).info();
      oldestFirst.add(info.ref());
      put(info);
    }
  }

  void deleteOldest(int count) {
    for (int i = 0; i < count; i++) {
      remove(oldestFirst.remove());
    }
  }

  /** Lets the time pass, then plans until nothing is left to do. */
  void runAfter(Duration time) {
    now = now.plus(time);
    do {
      planner.plan(() -> {});
      while (!actions.isEmpty()) {
        carryOut(actions.remove());
      }
    } while (planner.nextPlanAt().filter(at -> !at.isAfter(now)).isPresent());
  }

  private void carryOut(Action action) {
    if (action instanceof Action.Request request) {
      planner.answered(request, EvictionAnswer.ACCEPTED, "");
    }
    PodInfo pod = pods.get(action.pod());
    if (pod == null) {
      return;
    }
    String node = pod.status().node();
    if (action instanceof Action.Nominate nominate && nominate.node() != null && node == null) {
      if (!planner.filter(pod, List.of(nominate.node())).passed().isEmpty()) {
        put(running(pod, nominate.node(), null));
      }
    } else if (action instanceof Action.Mark mark) {
      put(running(pod, node, mark.mark()));
    } else if (action instanceof Action.Evict) {

      remove(pod.ref());
    }
  }

  private PodInfo running(PodInfo pod, String node, EvictionMark mark) {
    return pod.withStatus(
        new PodStatus(PodStatus.Phase.RUNNING, node, null, false, true, Facts.START, null, mark));
  }

  private void put(PodInfo pod) {
    pods.put(pod.ref(), pod);
    planner.putPod(pod);
  }

  private void remove(PodRef pod) {
    if (pods.remove(pod) != null) {
      planner.removePod(pod);
    }
  }
}
