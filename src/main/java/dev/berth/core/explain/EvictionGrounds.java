package dev.berth.core.explain;

import static java.util.Objects.requireNonNull;

import dev.berth.core.decision.AskerGrounds;
import dev.berth.core.decision.Figure;
import dev.berth.core.decision.Grounds;
import dev.berth.core.decision.Party;
import dev.berth.core.decision.Reason;
import dev.berth.core.decision.Side;
import dev.berth.core.decision.Step;
import dev.berth.core.decision.VictimGrounds;
import dev.berth.core.decision.WrittenGrounds;
import dev.berth.core.eviction.Clearance;
import dev.berth.core.model.Keys;
import dev.berth.core.model.Resources;
import dev.berth.core.model.policy.Policy;
import dev.berth.core.queue.Queue;
import dev.berth.core.queue.QueueTree;
import dev.berth.core.state.graph.Eviction;
import dev.berth.core.state.graph.Pod;
import dev.berth.core.state.graph.Unit;
import dev.berth.core.state.graph.Workload;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Objects;

/**
 * Both sides of an eviction, as the rules saw them: before the victims left their queues' usage,
 * and before the asker joined its own. The grounds that it gives hold values alone.
 */
public final class EvictionGrounds implements Eviction.Sides {
  private record Victim(Side side, Reason rule) {}

  private final Side asker;
  private final List<Victim> victims = new ArrayList<>();
  private final IdentityHashMap<Pod, Victim> byPod = new IdentityHashMap<>(2);

  /** Call it before the clearance is applied. It must have a victim. */
  public EvictionGrounds(Unit unit, Clearance clearance, QueueTree queues) {
    Resources request = Unit.requestsOf(unit.unplacedPods());
    asker = sideOf(unit, queues, request, request);
    for (Unit taken : clearance.victims()) {
      Victim victim =
          new Victim(
              sideOf(taken, queues, Unit.requestsOf(taken.pods()), Resources.NONE),
              clearance.reasonFor(unit, taken));
      victims.add(victim);
      for (Pod pod : taken.pods()) {
        byPod.put(pod, victim);
      }
    }
  }

  private static Side sideOf(Unit unit, QueueTree queues, Resources request, Resources added) {
    Queue queue = queues.of(unit.account());
    List<Side.Branch> ancestors = new ArrayList<>();
    for (Queue above = queue.parent(); above != null; above = above.parent()) {
      double excess = above.excess(above.account().usage().plus(added), request);
      ancestors.add(new Side.Branch(above.name(), figuresOf(above, request), excess));
    }
    return new Side(
        Figures.partyOf(unit),
        unit.isEntitled(),
        unit.priority(),
        Figures.ofUnit(unit),
        figuresOf(queue, request),
        queue.excess(unit.account().usage().plus(added), request),
        ancestors);
  }

  private static List<Figure> figuresOf(Queue queue, Resources request) {
    List<Figure> figures = new ArrayList<>(Figures.ofQueue(queue, request));
    figures.addAll(CreditKey.figuresOf(queue));
    return figures;
  }

  @Override
  public Party asker() {
    return asker.party();
  }

  @Override
  public Party firstVictim() {
    return victims.get(0).side().party();
  }

  @Override
  public Grounds forAsker(String verb) {
    Side[] shown = new Side[Math.min(victims.size(), 2 * Step.SAMPLE)];
    for (int i = 0; i < shown.length; i++) {
      shown[i] = victims.get(i).side();
    }
    return new AskerGrounds(verb, victims.get(0).rule(), asker, List.of(shown), byPod.size());
  }

  @Override
  public Grounds forVictim(Pod pod, String verb, Step.State state) {
    Victim victim = requireNonNull(byPod.get(pod));
    return new VictimGrounds(verb, victim.rule(), state, asker, victim.side());
  }

  /**
   * For the pods of a gang that cannot be whole, those that go for maintenance, and those that
   * kube-scheduler preempts.
   */
  public static Grounds withoutAsker(
      Pod victim,
      Eviction eviction,
      String verb,
      Step.State state,
      QueueTree queues,
      Policy policy) {
    Reason rule = eviction.reasonFor(victim);
    if (rule == Reason.MAINTENANCE) {
      return new WrittenGrounds(
          "It " + verb + " for " + eviction.markFor(victim) + ".",
          "Work that declares an end before that time, as with "
              + Keys.EXPECTED_RUNTIME
              + ", is left alone until that end.",
          Figures.ofQueue(queues.of(victim.account()), victim.requests()),
          Figure.quantities("requests", victim.requests()),
          List.of(Step.ofEviction(rule, state, List.of())));
    }
    if (rule == Reason.PRIORITY) {
      return Grounds.of("It " + verb + " by kube-scheduler, for a pod of a higher priority.");
    }
    Workload workload = victim.workload();
    Integer size = victim.hasUnit() ? victim.unit().minPods() : victim.options().minPods();
    List<Figure> figures =
        new ArrayList<>(
            List.of(
                Figure.count("required", Objects.requireNonNullElse(size, 1)),
                Figure.count("waiting", workload.waitingPods())));
    if (rule == Reason.GANG_TIMEOUT) {
      figures.add(Figure.duration("gangTimeout", policy.gangTimeout()));
    }
    Step gang =
        Step.of(Step.Kind.GANG, workload.key().name(), Step.State.REJECTED, "it is not whole")
            .in(workload.key().namespace())
            .withFigures(figures);
    return new WrittenGrounds(
        "It " + verb + " because " + rule.summary() + ".",
        rule == Reason.GANG_TIMEOUT
            ? "See why the gang's other pods waited, or raise gangTimeout from "
                + policy.gangTimeout().toSeconds()
                + "s."
            : "See the decisions about workload "
                + workload.key().name()
                + " for who evicted the rest.",
        Figures.ofQueue(queues.of(victim.account()), victim.requests()),
        Figure.quantities("requests", victim.requests()),
        List.of(Step.ofEviction(rule, state, List.of(gang))));
  }
}
