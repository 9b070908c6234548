package dev.berth.web.api;

import static dev.berth.web.api.ApiRig.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.berth.core.plan.Planner;
import dev.berth.web.api.ApiRig.Answer;
import dev.berth.web.routes.Bookmarks;
import dev.berth.web.routes.Bookmarks.Place;
import dev.berth.web.routes.Snapshots;
import io.quarkus.test.junit.QuarkusTest;
import io.vertx.core.http.HttpMethod;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

@QuarkusTest
class ApiLimitsTest {
  private final SmallCluster cluster = new SmallCluster();
  private Instant now = Instant.EPOCH;
  private int made;

  @Test
  void requestsBeyondTheBoundAreRefusedAtOnce() {
    Semaphore gate = new Semaphore(0);
    PlannerSource slow =
        new PlannerSource() {
          @Override
          public <T> CompletableFuture<T> read(Function<Planner, T> query) {
            gate.acquireUninterruptibly();
            return cluster.read(query);
          }
        };
    try (ApiRig api = new ApiRig(slow)) {
      List<CompletableFuture<Answer>> answers =
          Stream.generate(() -> api.send(HttpMethod.GET, "/status", "")).limit(70).toList();
      await().until(() -> answers.stream().filter(CompletableFuture::isDone).count() == 6);
      gate.release(65);

      assertThat(answers)
          .map(answer -> answer.join().status())
          .containsOnly(200, 429)
          .filteredOn(status -> status == 200)
          .hasSize(64);
      api.get("/status");
    }
  }

  @Test
  void aBodyIsTakenAsItIsUpToTheLimit() {
    try (ApiRig api = new ApiRig(cluster)) {
      String queue =
          "\n{apiVersion: berth.dev/v1alpha1, kind: Queue, metadata: {name: last}, spec: {}}";
      String comments = ("#" + "%".repeat(62) + "\n").repeat(Api.LARGEST_BODY_BYTES / 64);
      String largest = comments.substring(0, Api.LARGEST_BODY_BYTES - queue.length()) + queue;
      String[] form = {"Content-Type", "application/x-www-form-urlencoded"};

      assertThat(api.send(HttpMethod.POST, "/what-if", largest, form).join().text())
          .contains("\"last\"");
      assertRefused(
          api.send(HttpMethod.POST, "/what-if", largest + "\n").join(), 413, "over 4 MiB");
    }
  }

  @Test
  void aListIsSharedForFourTimesWhatItCost() {
    Reader reader = new Reader();
    reader.serve(cluster);
    Snapshots<Integer> snapshots =
        new Snapshots<>(
            () -> now,
            reader,
            () -> {
              now = now.plusMillis(100);
              return List.of(++made);
            });

    assertThat(snapshots.get()).containsExactly(1);
    now = now.plusMillis(399);
    assertThat(snapshots.get()).containsExactly(1);
    now = now.plusMillis(1);
    assertThat(snapshots.get()).containsExactly(2);
  }

  @Test
  void theListThatWasReadLongestAgoIsDroppedFirst() {
    Bookmarks<String> bookmarks = new Bookmarks<>();
    String read = bookmarks.tokenOf(new Place<>(Collections.nCopies(150_000, "a"), 1));
    String forgotten = bookmarks.tokenOf(new Place<>(Collections.nCopies(150_000, "b"), 2));
    bookmarks.placeOf(read);

    bookmarks.tokenOf(new Place<>(List.of("c", "d"), 1));

    assertThat(bookmarks.placeOf(read).index()).isOne();
    assertThatThrownBy(() -> bookmarks.placeOf(forgotten)).hasMessageContaining("no longer kept");
  }
}
