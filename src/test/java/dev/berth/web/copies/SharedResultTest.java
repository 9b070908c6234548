package dev.berth.web.copies;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Each result is its own number, and takes 100 ns to make. */
class SharedResultTest {
  private static final long COST = 100;

  private record Task(Runnable work, long dueAt) {}

  private final Deque<Task> tasks = new ArrayDeque<>();
  private long now;
  private int made;
  private Runnable meanwhile = () -> {};
  private final SharedResult<Integer> shared =
      new SharedResult<>(
          () -> now, (work, delay) -> tasks.add(new Task(work, now + delay)), this::make);

  private int make() {
    meanwhile.run();
    now += COST;
    return ++made;
  }

  private void runNext() {
    Task task = tasks.remove();
    now = Math.max(now, task.dueAt());
    task.work().run();
  }

  @Test
  void allWhoAskShareOneResultAndNoneIsMadeUnasked() {
    assertThat(tasks).isEmpty();
    List<CompletableFuture<Integer>> asked =
        Stream.generate(() -> shared.ask(any -> true)).limit(50).toList();

    runNext();

    assertThat(asked).allSatisfy(answer -> assertThat(answer).isCompletedWithValue(1));
    assertThat(tasks).isEmpty();
  }

  @Test
  void callersWhomNothingSatisfiesKeepItBusyForAFifthOfTheTime() {
    for (int round = 0; round < 101; round++) {
      CompletableFuture<Integer> answer = shared.ask(any -> false);
      runNext();
      assertThat(answer).isCompletedWithValue(round + 1);
    }

    assertThat(now).isEqualTo(COST + 100 * 5 * COST);
  }

  @Test
  void oneWhoPollsGetsTheLastResultWhileTheNextIsMade() {
    CompletableFuture<Integer> first = shared.ask(any -> true);
    runNext();
    assertThat(first).isCompletedWithValue(1);

    now += 3 * COST;
    assertThat(shared.ask(any -> true)).isCompletedWithValue(1);
    assertThat(tasks).isEmpty();
    now += 2 * COST;
    assertThat(shared.ask(any -> true)).isCompletedWithValue(1);
    runNext();

    assertThat(shared.ask(any -> true)).isCompletedWithValue(2);
  }

  @Test
  void anOldResultIsNotGivenOut() {
    CompletableFuture<Integer> first = shared.ask(any -> true);
    runNext();
    now += 8 * COST;

    CompletableFuture<Integer> second = shared.ask(any -> true);
    runNext();

    assertThat(first).isCompletedWithValue(1);
    assertThat(second).isCompletedWithValue(2);
  }

  @Test
  void aResultThatWasBegunTooEarlyForACallerIsFollowedByAnother() {
    AtomicReference<CompletableFuture<Integer>> late = new AtomicReference<>();
    CompletableFuture<Integer> early = shared.ask(any -> true);
    meanwhile = () -> late.set(shared.ask(any -> false));
    runNext();
    meanwhile = () -> {};
    assertThat(early).isCompletedWithValue(1);
    assertThat(late.get()).isNotDone();

    runNext();

    assertThat(late.get()).isCompletedWithValue(2);
    assertThat(tasks).isEmpty();
  }
}
