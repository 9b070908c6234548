package dev.berth.kube.actuator;

import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.core.action.Action;
import dev.berth.core.action.EvictionAnswer;
import dev.berth.core.model.PodRef;
import dev.berth.core.model.disruption.EvictionMark;
import dev.berth.kube.actuator.ApiServer.Answer;
import dev.berth.kube.actuator.ApiServer.Request;
import dev.berth.metrics.Metrics.Write;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ActuatorTest {
  private static final PodRef POD = new PodRef("lab", "p", "u");
  private static final EvictionMark MARK = new EvictionMark("lab/asker", Instant.EPOCH);

  private final List<Request> sent = new ArrayList<>();
  private final List<Runnable> workers = new ArrayList<>();
  private final List<EvictionAnswer> answers = new ArrayList<>();
  private Instant now = Instant.EPOCH;
  private Supplier<Answer> server = () -> new Answer(200, "");
  private final Actuator actuator =
      new Actuator(
          request -> {
            sent.add(request);
            return server.get();
          },
          pod -> Optional.empty(),
          workers::add,
          () -> now,
          (request, answer, cause) -> answers.add(answer));

  @Test
  void aLaterNominationReplacesAnUnsentOneAndKeepsItsWake() {
    carryOut(new Action.Nominate(POD, "n1", true), new Action.Nominate(POD, "n2", false));

    assertThat(sent)
        .singleElement()
        .extracting(request -> request.body().toString())
        .isEqualTo(
            "{\"metadata\":{\"uid\":\"u\",\"annotations\":{\"berth.dev/wake\":\"1970-01-01T00:00:00Z\"}},\"status\":{\"nominatedNodeName\":\"n2\"}}");
  }

  @Test
  void onePodsWritesStayInOrderAndNoneIsMergedAcrossAnEviction() {
    Action.Evict evict = new Action.Evict(POD, Duration.ofSeconds(30), false);

    carryOut(
        new Action.Mark(POD, null),
        new Action.Mark(POD, MARK),
        evict,
        evict,
        new Action.Mark(POD, null));

    assertThat(workers).hasSize(1);
    assertThat(sent)
        .extracting(Request::kind)
        .containsExactly(Write.MARK, Write.EVICT, Write.EVICT, Write.MARK);
    assertThat(answers).hasSize(2);
    now = now.plusSeconds(1);
    assertThat(actuator.isBusy()).isFalse();
  }

  @Test
  void aBurstInOneNamespaceDelaysAnothersWriteByOne() {
    IntStream.range(0, 50)
        .forEach(
            i ->
                actuator.submit(
                    new Action.Nominate(new PodRef("lab", "p" + i, "u" + i), "n1", false)));

    carryOut(new Action.Nominate(new PodRef("other", "p", "v"), "n1", false));

    assertThat(sent.get(1).path()).contains("/other/");
  }

  @Test
  void anEvictionThatIsWithdrawnWhileItWaitsIsNotSent() {
    carryOut(
        new Action.Mark(POD, MARK),
        new Action.Evict(POD, Duration.ofSeconds(30), false),
        new Action.Withdraw(POD),
        new Action.Withdraw(POD));

    assertThat(sent).extracting(Request::kind).containsExactly(Write.MARK);
    assertThat(answers).containsExactly(EvictionAnswer.WITHDRAWN);
  }

  @Test
  void differentPodsDoNotWaitForEachOther() {
    actuator.submit(new Action.Nominate(POD, "n1", false));
    actuator.submit(new Action.Nominate(new PodRef("lab", "p", "later"), "n1", false));

    assertThat(workers).hasSize(2);
  }

  @ParameterizedTest
  @CsvSource({
    "201, '', ACCEPTED",
    "404, not found, GONE",
    "409, the UID in the precondition does not match, GONE",
    "409, the object has been modified, REFUSED",
    "429, would violate the budget, REFUSED",
    "403, forbidden, REFUSED",
    "500, This pod has more than one PodDisruptionBudget, REFUSED",
    "-1, may not act, REFUSED",
    "500, failed calling webhook, REFUSED",
    "500, etcd timed out, UNKNOWN",
    "504, timeout, UNKNOWN",
    "0, connection reset, UNKNOWN"
  })
  void anEvictionIsSentOnceAndAnsweredOnce(int code, String message, EvictionAnswer expected) {
    server = () -> new Answer(code, message);

    carryOut(new Action.Evict(POD, Duration.ofSeconds(30), false));

    assertThat(sent).hasSize(1);
    assertThat(answers).containsExactly(expected);
  }

  @Test
  void aWriteThatThrowsStopsNeitherTheNextNorTheAnswer() {
    server =
        () -> {
          throw new IllegalStateException("the client is closed");
        };

    carryOut(new Action.Mark(POD, MARK), new Action.Evict(POD, Duration.ofSeconds(30), false));

    assertThat(answers).containsExactly(EvictionAnswer.UNKNOWN);
  }

  @ParameterizedTest
  @CsvSource({
    "200, 200, EXPIRE",
    "500, 200, EXPIRE",
    "429, 200, EXPIRE",
    "403, 200, EXPIRE DELETE",
    "422, 500, EXPIRE DELETE",
    "403, 403, EXPIRE DELETE EVICT"
  })
  void aPodOutOfTimeIsEvictedOnlyIfNothingElseIsAllowed(int patch, int deletion, String writes) {
    server = () -> new Answer(sent.size() == 1 ? patch : deletion, "");

    carryOut(new Action.Expire(POD, Duration.ofHours(2), Duration.ofSeconds(30)));

    assertThat(sent).map(request -> request.kind().name()).containsExactly(writes.split(" ", -1));
  }

  private void carryOut(Action... actions) {
    Stream.of(actions).forEach(actuator::submit);
    workers.forEach(Runnable::run);
  }
}
