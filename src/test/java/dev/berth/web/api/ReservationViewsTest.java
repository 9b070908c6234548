package dev.berth.web.api;
import org.junit.jupiter.api.AfterEach;
import dev.berth.cli.Cli;
import io.micrometer.core.instrument.Gauge;
import java.util.List;
import dev.berth.demo.LocalConsole;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import dev.berth.simulator.Simulation;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import dev.berth.web.whatif.WhatIfRoute;
import static org.assertj.core.api.Assertions.assertThat;
import static dev.berth.simulator.cluster.Workload.GPU;
import dev.berth.metrics.Metrics;

/** Bookings in the API, the commands, the metrics and what-if. */
class ReservationViewsTest {
  private final Simulation simulation = Booked.start();
  private final PlannerSource source = LocalConsole.sourceOf(simulation);
  private final ApiRig api = new ApiRig(source, WhatIfRoute.over(source));

  @AfterEach
  void close() { api.close(); }

  private Cli run(String command, String... arguments) {
    return Cli.run(Stream.concat(Stream.of(command, "--server=http://127.0.0.1:" + api.port), Stream.of(arguments)).toArray(String[]::new));
  }

  @Test
  void theListIsNarrowedByQueueAndPhase() {
    assertThat(ApiRig.column(api.get("/reservations"), "phase")).containsExactly("Refused", "Open", "Accepted");
    assertThat(ApiRig.column(api.get("/reservations?phase=open&queue=batch"), "name")).containsExactly("now");
    assertThat(api.get("/reservations?queue=guest").get("items")).isEmpty();
    ApiRig.assertRefused(api.call("/reservations?phase=shut"), 400, "phase must be one of");
  }

  @Test
  void theCommandsShowWindowsRefusalsAndCaps() {
    Cli listed = run("reservations", "-owide");
    assertThat(listed.output()).containsPattern("now +batch +Open +\\S+Z +\\S+Z +- +nvidia.com/gpu=4 +1 +0 ").containsPattern("tomorrow .* 24h ");
    assertThat(listed.err()).contains("later is refused", "maxShare allows 6 (75% of 8)");
    assertThat(run("queues", "batch").output()).contains("75% at once, 100% over a day");
  }

  @Test
  void metricsSumTheOpenOnesAndGoWithThem() {
    MeterRegistry registry = new SimpleMeterRegistry();
    Metrics metrics = new Metrics(registry);
    metrics.reservations(simulation.view().planner().reservationReports());
    assertThat(Stream.of("booked", "usage", "held").map(name -> registry.get("berth.reservation." + name).tags("queue", "batch", "resource", GPU).gauge().value()))
        .containsExactly(4.0, 1.0, 3.0);
    assertThat(registry.get("berth.reservations").tag("phase", "Refused").gauge().value()).isOne();

    metrics.reservations(List.of());
    assertThat(registry.find("berth.reservation.booked").gauges()).isEmpty();
    assertThat(registry.get("berth.reservations").gauges()).extracting(Gauge::value).containsOnly(0.0);
  }
}
