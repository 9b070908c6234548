package dev.berth.core.explain;

import dev.berth.core.decision.Party;
import dev.berth.core.decision.Step;
import dev.berth.core.eviction.Ask;
import dev.berth.core.eviction.Protection;
import dev.berth.core.eviction.RankSurvey;
import dev.berth.core.model.Resources;
import dev.berth.core.state.graph.Account;
import dev.berth.core.state.graph.Pod;
import dev.berth.core.state.graph.Unit;
import java.util.ArrayList;
import java.util.List;

/** What ranks ahead of a refused unit, and why it evicts nobody. */
final class Rivals {
  private final Ask ask;
  private final RankSurvey survey;
  private final Resources request;

  Rivals(Ask ask) {
    this.ask = ask;
    survey = RankSurvey.of(ask);
    request = Unit.requestsOf(ask.pods());
  }

  /** {@code shared} if like units of a lower rank are to be told the same. */
  static List<Step> ahead(Ask ask, boolean shared) {
    List<Step> steps = new ArrayList<>(waitingAhead(ask, shared));
    if (!shared) {
      CreditKey.of(ask).ifPresent(steps::add);
    }
    return steps;
  }

  private static List<Step> waitingAhead(Ask ask, boolean shared) {
    List<Step> first = new ArrayList<>();
    int waiting = 0;
    for (Unit unit : ask.ranking().units()) {
      if (unit.rank() < ask.unit().rank()
          && unit.account().partition().equals(ask.unit().account().partition())
          && onlyWaits(unit)
          && waiting++ < Step.SAMPLE) {
        first.add(stepOf(unit));
      }
    }
    if (waiting == 0) {
      return List.of();
    }
    String diagnostic =
        (shared ? "at least " : "")
            + Figures.counted(waiting, "waiting unit")
            + (waiting == 1 ? " ranks" : " rank")
            + " ahead of it";
    return List.of(
        Step.of(Step.Kind.AHEAD, "Waiting", Step.State.INFO, diagnostic)
            .covering(waiting, List.of())
            .withChildren(first));
  }

  private static boolean onlyWaits(Unit unit) {
    boolean waits = false;
    for (Pod pod : unit.pods()) {
      if (pod.isStaying() && !pod.isVictim()) {
        return false;
      }
      waits |= pod.isWaiting();
    }
    return waits;
  }

  private static Step stepOf(Unit unit) {
    Party party = Figures.partyOf(unit);
    String diagnostic = (unit.isEntitled() ? "entitled, of queue " : "of queue ") + party.queue();
    return Step.of(
            unit.isGang() ? Step.Kind.GANG : Step.Kind.POD,
            party.name(),
            Step.State.WAITING,
            diagnostic)
        .in(party.namespace())
        .withFigures(Figures.ofUnit(unit));
  }

  Step evictions() {
    List<Step> groups = new ArrayList<>();
    survey
        .protectedBy()
        .forEach(
            (protection, group) ->
                groups.add(
                    stepOf(
                        protection.publicName(),
                        Step.State.SKIPPED,
                        protection.diagnostic(),
                        group)));
    boolean anyExposed = survey.exposed().pods() > 0;
    if (anyExposed) {
      groups.add(
          stepOf(
              "Evictable",
              Step.State.INFO,
              "the rules allow each as a first victim",
              survey.exposed()));
    }
    String diagnostic =
        anyExposed
            ? "no set of victims that the rules allow makes room"
            : "no running pod may be evicted for it";
    return Step.of(Step.Kind.EVICTION, "NoVictims", Step.State.REJECTED, diagnostic)
        .withChildren(groups);
  }

  private Step stepOf(String name, Step.State state, String diagnostic, RankSurvey.Group group) {
    List<Step> queues = new ArrayList<>();
    for (Account account : group.queues()) {
      if (queues.size() == Step.SAMPLE) {
        break;
      }
      queues.add(Figures.queueStep(ask.queues().of(account), request));
    }
    return Step.of(Step.Kind.PODS, name, state, diagnostic)
        .covering(group.pods(), List.of())
        .withChildren(queues);
  }

  /** What would let it evict, as sentences that each start with a space. */
  String remedy() {
    Unit unit = ask.unit();
    String remedy = "";
    if (!unit.isEntitled() && survey.othersBorrow() && !request.isEmpty()) {
      remedy +=
          " A guarantee of "
              + survey.ownDemand()
              + " for queue "
              + unit.account().title()
              + " would entitle it to the room that other queues borrow, if that is enough.";
    }
    if (survey.protectedBy().containsKey(Protection.OWN_ENTITLED)) {
      remedy +=
          " A unit that is not entitled never evicts its own queue's entitled units, whatever its"
              + " priority.";
    } else if (survey.protectedBy().containsKey(Protection.PRIORITY)) {
      remedy +=
          " In its own queue it evicts only pods with a priority below its "
              + unit.priority()
              + ".";
    }
    return remedy + Headline.cap(ask).orElse("");
  }
}
