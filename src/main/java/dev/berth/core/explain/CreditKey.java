package dev.berth.core.explain;

import static java.util.Objects.requireNonNull;

import dev.berth.core.decision.Figure;
import dev.berth.core.decision.Step;
import dev.berth.core.eviction.Ask;
import dev.berth.core.queue.Credit;
import dev.berth.core.queue.Queue;
import dev.berth.core.state.graph.Pod;
import dev.berth.core.state.graph.Unit;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Under the order History, what decides between a waiting borrower and its nearest rival. */
final class CreditKey {
  private CreditKey() {}

  static Optional<Step> of(Ask ask) {
    Unit unit = ask.unit();
    if (unit.isEntitled() || ask.queues().of(unit.account()).credit() == null) {
      return Optional.empty();
    }
    Unit rival = rivalOf(ask);
    if (rival == null) {
      return Optional.empty();
    }
    Queue own = ask.queues().of(unit.account().branchApartFrom(rival.account()));
    Queue other = ask.queues().of(rival.account().branchApartFrom(unit.account()));
    if (own.credit() == null || other.credit() == null) {
      return Optional.empty();
    }
    String verdict =
        rival.rank() < unit.rank()
            ? "queue %s goes first: %s".formatted(other.name(), whyFirst(other, own))
            : "it is the turn of queue %s, but queue %s keeps what runs %s"
                .formatted(
                    own.name(),
                    other.name(),
                    ask.state().policy().history().turn() == null
                        ? "until that ends"
                        : "for history.turn");
    return Optional.of(
        Step.of(Step.Kind.KEY, "History", Step.State.INFO, verdict)
            .withChildren(List.of(stepOf(own), stepOf(other))));
  }

  /** The last borrower of another queue above it, or else the first that runs below it. */
  private static @Nullable Unit rivalOf(Ask ask) {
    Unit asker = ask.unit();
    Unit above = null;
    for (Unit unit : ask.ranking().units()) {
      if (unit.isEntitled()
          || unit.account().equals(asker.account())
          || !unit.account().partition().equals(asker.account().partition())
          || !unit.request().overlaps(asker.request())) {
        continue;
      }
      if (unit.rank() < asker.rank()) {
        above = unit;
      } else if (above != null || unit.anyPod(Pod::isBound)) {
        return above != null ? above : unit;
      }
    }
    return above;
  }

  private static String whyFirst(Queue first, Queue second) {
    if (first.spec().position().priority() > second.spec().position().priority()) {
      return "it has a higher priority";
    }
    return requireNonNull(first.credit()).time().compareTo(requireNonNull(second.credit()).time())
            > 0
        ? "it has more credit, as it has borrowed less lately"
        : "it has no more credit, but less of its work ranks ahead for its guarantee";
  }

  private static Step stepOf(Queue queue) {
    return Step.of(Step.Kind.QUEUE, queue.name(), Step.State.INFO, "")
        .withFigures(figuresOf(queue));
  }

  /** None under any other order. */
  static List<Figure> figuresOf(Queue queue) {
    Credit credit = queue.credit();
    return credit == null
        ? List.of()
        : List.of(
            Figure.duration("credit", credit.time()),
            Figure.share("borrowedLately", credit.borrowed()));
  }
}
