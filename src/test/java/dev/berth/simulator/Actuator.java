package dev.berth.simulator;

import dev.berth.core.action.Action;
import dev.berth.core.action.EvictionAnswer;
import dev.berth.core.action.NodeMarking;
import dev.berth.core.model.NodeInfo;
import dev.berth.core.model.PodInfo;
import dev.berth.core.model.PodRef;
import dev.berth.core.model.PodStatus;
import dev.berth.core.model.ScaleDownMarks;
import dev.berth.simulator.cluster.ApiServer;
import dev.berth.simulator.cluster.Denial;
import dev.berth.simulator.cluster.Fault;
import dev.berth.simulator.cluster.History;
import dev.berth.simulator.cluster.Stage;
import dev.berth.simulator.cluster.World;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Makes the planner's writes: late, in order for each pod alone, and not always. */
final class Actuator {
  private final World world;
  private final ApiServer api;
  private final Service service;
  private final Map<PodRef, Instant> lastWrite = new HashMap<>();
  private final Set<Action> unsent = Collections.newSetFromMap(new IdentityHashMap<>());
  private final Map<PodRef, Action.Evict> lastEviction = new HashMap<>();
  private boolean stopped;

  Actuator(World world, ApiServer api, Service service) {
    this.world = world;
    this.api = api;
    this.service = service;
  }

  void stop() {
    stopped = true;
  }

  void send(Action action) {
    world.log(History.Kind.SENT, action.pod(), describe(action));
    if (action instanceof Action.Withdraw) {
      Action.Evict eviction = lastEviction.get(action.pod());
      if (eviction != null && unsent.remove(eviction)) {
        answer(eviction, EvictionAnswer.WITHDRAWN, Duration.ZERO);
      }
      return;
    }
    if (action instanceof Action.Evict eviction) {
      lastEviction.put(action.pod(), eviction);
    }
    unsent.add(action);
    Instant at =
        lastWrite.merge(
            action.pod(),
            world.now().plus(world.lag(2, 30)),
            (last, own) -> last.isAfter(own) ? last : own);
    world.agenda().at(at, Stage.WRITES, whileRunning(() -> write(action)));
  }

  /** The writes to one node keep no order. */
  void send(NodeMarking marking) {
    world.log(History.Kind.SENT, marking.node(), marking.add() ? "mark" : "unmark");
    world
        .agenda()
        .at(world.now().plus(world.lag(2, 30)), Stage.WRITES, whileRunning(() -> write(marking)));
  }

  private void write(NodeMarking marking) {
    NodeInfo node = api.facts().node(marking.node());
    if (node == null || world.dice().strikes(Fault.LOST_WRITE)) {
      return;
    }
    List<String> present =
        ScaleDownMarks.KEYS.stream()
            .filter(
                key ->
                    marking.keys().contains(key)
                        ? marking.add()
                        : node.marks().present().contains(key))
            .toList();
    api.putNode(
        node.withMarks(new ScaleDownMarks(present, marking.add() ? marking.keys() : List.of())));
  }

  private static String describe(Action action) {
    if (action instanceof Action.Nominate nominate) {
      return "nominate " + nominate.node() + (nominate.wake() ? " and wake" : "");
    }
    if (action instanceof Action.Mark mark) {
      return mark.mark() == null ? "unmark" : "mark for " + mark.mark().asker();
    }
    if (action instanceof Action.TellTime tell) {
      return tell.notice() == null ? "withdraw the warning" : tell.notice().message();
    }
    if (action instanceof Action.LiftGate) {
      return "lift the gate";
    }
    return action instanceof Action.Note note
        ? note.key() + "=" + note.note()
        : action.getClass().getSimpleName();
  }

  private void write(Action action) {
    if (!unsent.remove(action)) {
      return;
    }
    if (action instanceof Action.Evict evict) {
      evict(evict);
    } else if (action instanceof Action.Request request) {
      answer(request, ask(request), world.lag(1, 20));
    } else if (world.dice().strikes(Fault.LOST_WRITE)) {
      world.log(History.Kind.FAULT, action.pod(), "lost: " + describe(action));
    } else if (action instanceof Action.Mark mark) {
      api.mark(mark.pod(), mark.mark());
    } else if (action instanceof Action.TellTime tell) {
      api.tellTime(tell.pod(), tell.notice());
    } else if (action instanceof Action.Expire expire) {
      api.lowerActiveDeadline(expire.pod(), expire.activeDeadline());
    } else if (action instanceof Action.Kill) {
      api.kill(action.pod());
    } else if (action instanceof Action.Retrack) {
      api.setTracked(action.pod(), true);
    } else if (action instanceof Action.LiftGate) {
      api.edit(action.pod(), pod -> pod.withStatus(pod.status().withGate(PodStatus.Gate.NONE)));
    } else if (action instanceof Action.ShowToAutoscalers) {
      api.edit(
          action.pod(),
          pod ->
              pod.status().behindGate()
                  ? pod.withStatus(pod.status().withGate(PodStatus.Gate.SHOWN))
                  : pod);
    } else if (action instanceof Action.Note note) {
      api.edit(note.pod(), pod -> pod.withAnnotation(note.key(), note.note()));
    } else if (action instanceof Action.Nominate nominate) {
      api.nominate(nominate.pod(), nominate.node());
      if (nominate.wake()) {
        api.wake(nominate.pod());
      }
    }
    if (world.dice().strikes(Fault.CRASH)) {
      service.crash();
    }
  }

  private EvictionAnswer ask(Action.Request request) {
    if (request instanceof Action.ShortenGrace shorter) {
      return api.evict(shorter.pod(), shorter.gracePeriod(), false);
    }
    if (request instanceof Action.DryBind) {
      PodInfo pod = api.facts().pod(request.pod().uid());
      return pod != null && Denial.BINDING.appliesTo(pod)
          ? EvictionAnswer.REFUSED
          : EvictionAnswer.ACCEPTED;
    }
    if (request instanceof Action.DryRun run) {
      return api.dryRun(run.pod(), run.despiteBudget());
    }
    api.setTracked(request.pod(), false);
    return EvictionAnswer.ACCEPTED;
  }

  private void evict(Action.Evict evict) {
    if (world.dice().strikes(Fault.REFUSED_EVICTION)) {
      answer(evict, EvictionAnswer.REFUSED, world.lag(1, 20));
    } else if (world.dice().strikes(Fault.UNANSWERED_EVICTION)) {
      if (world.dice().chance(0.5)) {
        api.evict(evict.pod(), evict.gracePeriod(), evict.despiteBudget());
      }
      answer(evict, EvictionAnswer.UNKNOWN, world.dice().millis(1, 10_000));
    } else {
      EvictionAnswer answer = api.evict(evict.pod(), evict.gracePeriod(), evict.despiteBudget());
      answer(evict, answer, world.lag(1, 20));
      if (answer == EvictionAnswer.ACCEPTED
          && (service.diesAfterThisEviction()
              || world.dice().strikes(Fault.CRASH_WHILE_EVICTING))) {
        service.crash();
      }
    }
  }

  private void answer(Action.Request request, EvictionAnswer answer, Duration delay) {
    if (answer != EvictionAnswer.ACCEPTED) {
      world.log(History.Kind.FAULT, request.pod(), describe(request) + " is answered " + answer);
    }
    world.agenda().after(delay, whileRunning(() -> service.answer(request, answer)));
  }

  private Runnable whileRunning(Runnable action) {
    return () -> {
      if (!stopped) {
        action.run();
      }
    };
  }
}
