package dev.berth.web.api;

import static dev.berth.simulator.cluster.Workload.GPU;
import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.cli.Cli;
import dev.berth.metrics.Metrics;
import dev.berth.simulator.Simulation;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.quarkus.test.junit.QuarkusTest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Bookings in the API, the commands, the metrics and what-if. */
@QuarkusTest
class ReservationViewsTest {
  private final Simulation simulation = Booked.start();
  private final PlannerSource source = ApiRig.sourceOf(simulation);
  private ApiRig api;

  @BeforeEach
  void serve() {
    api = new ApiRig(source);
  }

  @AfterEach
  void close() {
    api.close();
  }

  private Cli run(String command, String... arguments) {
    return Cli.run(
        Stream.concat(
                Stream.of(command, "--server=http://127.0.0.1:" + api.port), Stream.of(arguments))
            .toArray(String[]::new));
  }

  @Test
  void theListIsNarrowedByQueueAndPhase() {
    assertThat(ApiRig.column(api.get("/reservations"), "phase"))
        .containsExactly("Refused", "Open", "Accepted");
    assertThat(ApiRig.column(api.get("/reservations?phase=open&queue=batch"), "name"))
        .containsExactly("now");
    assertThat(api.get("/reservations?queue=guest").get("items")).isEmpty();
    ApiRig.assertRefused(api.call("/reservations?phase=shut"), 400, "phase must be one of");
  }

  @Test
  void theCommandsShowWindowsRefusalsAndCaps() {
    Cli listed = run("reservations", "-owide");
    assertThat(listed.output())
        .containsPattern("now +batch +Open +\\S+Z +\\S+Z +- +nvidia.com/gpu=4 +1 +0 ")
        .containsPattern("tomorrow .* 24h ");
    assertThat(listed.err()).contains("later is refused", "maxShare allows 6 (75% of 8)");
    assertThat(run("queues", "batch").output()).contains("75% at once, 100% over a day");
  }

  @Test
  void metricsSumTheOpenOnesAndGoWithThem() {
    MeterRegistry registry = new SimpleMeterRegistry();
    Metrics metrics = new Metrics(registry);
    metrics.reservations(simulation.view().planner().reservationReports());
    assertThat(
            Stream.of("booked", "usage", "held")
                .map(
                    name ->
                        registry
                            .get("berth.reservation." + name)
                            .tags("queue", "batch", "resource", GPU)
                            .gauge()
                            .value()))
        .containsExactly(4.0, 1.0, 3.0);
    assertThat(registry.get("berth.reservations").tag("phase", "Refused").gauge().value()).isOne();

    metrics.reservations(List.of());
    assertThat(registry.find("berth.reservation.booked").gauges()).isEmpty();
    assertThat(registry.get("berth.reservations").gauges())
        .extracting(Gauge::value)
        .containsOnly(0.0);
  }

  @Test
  void whatIfJudgesANewBookingAndNamesThoseThatASmallerGuaranteeCancels(@TempDir Path folder)
      throws IOException {
    Path file = folder.resolve("change.yaml");
    Files.writeString(
        file, booking("more", 3, simulation.view().now().truncatedTo(ChronoUnit.SECONDS)));
    assertThat(run("what-if", "-f", file.toString()).output())
        .contains("Reservation more would be refused", "would have 7 nvidia.com/gpu booked")
        .doesNotContain("later");

    Files.writeString(file, queue("3"));
    assertThat(run("what-if", "-f", file.toString()).output())
        .contains("Reservation now would be refused")
        .doesNotContain("tomorrow");
  }

  @Test
  void validateJudgesBookingsAsFarAsTheFilesSettleTheGuarantee(@TempDir Path folder)
      throws IOException {
    Instant start = Instant.parse("2999-01-01T00:00:00Z");
    String bookings = booking("first", 3, start) + booking("second", 2, start);
    String file = Files.writeString(folder.resolve("fixed.yaml"), queue("4") + bookings).toString();
    Cli fixed = Cli.run("validate", "-f", file);
    assertThat(fixed.exitCode()).isOne();
    assertThat(fixed.err())
        .contains("Reservation second", "would have 5 nvidia.com/gpu booked")
        .doesNotContain("first");

    file = Files.writeString(folder.resolve("share.yaml"), queue("50%") + bookings).toString();
    assertThat(Cli.run("validate", "-f", file).err())
        .contains("not judged", "depends on the cluster");
    assertThat(Cli.run("validate", "-f", file, "--capacity=nvidia.com/gpu=10").err()).isEmpty();
    assertThat(Cli.run("validate", "-f", file, "--capacity=nvidia.com/gpu=8").exitCode()).isOne();
  }

  private static String queue(String gpus) {
    return "--- {apiVersion: berth.dev/v1alpha1, kind: Queue, metadata: {name: batch}, spec: {namespaces: [batch], guarantee: {nvidia.com/gpu: %s}, reservations: {}}}%n"
        .formatted(gpus);
  }

  private static String booking(String name, int gpus, Instant start) {
    return "--- {apiVersion: berth.dev/v1alpha1, kind: Reservation, metadata: {name: %s}, spec: {queue: batch, resources: {nvidia.com/gpu: %d}, start: '%s', duration: 1h}}%n"
        .formatted(name, gpus, start);
  }
}
