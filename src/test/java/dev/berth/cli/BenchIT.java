package dev.berth.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.berth.cluster.RealCluster;
import org.junit.jupiter.api.Test;

/** A small run, for what it counts and not for how fast it is. */
@RealCluster
class BenchIT {
  @Test
  void jobsAreBoundAndTheirRacksAndWritesCounted() {
    JsonNode results =
        Cli.run(
                "bench",
                "--nodes=120",
                "--jobs=2",
                "--repeats=1",
                "--backlog=5",
                "--scenarios=fragmented,crowded,reclaim",
                "-ojson")
            .json()
            .get("results");

    assertThat(
            results
                .valueStream()
                .map(it -> it.get("scenario").asText() + ": " + it.get("contender").asText()))
        .contains(
            "fragmented: stock",
            "fragmented: berth with gangs",
            "crowded: no backlog",
            "crowded: 16 waiting",
            "reclaim: owner");
    assertThat(results)
        .allSatisfy(it -> assertThat(it.get("podsBound")).isEqualTo(it.get("podsOffered")));
    JsonNode stock = results.get(0);
    assertThat(stock.at("/berthWritesPerPod/median").asDouble()).isZero();
    assertThat(stock.at("/writesPerPod/median").asDouble())
        .as("a binding at least")
        .isGreaterThanOrEqualTo(1);
    assertThat(stock.at("/racksPerJob/median").asDouble()).isGreaterThan(1);
    JsonNode crowded = results.get(4);
    assertThat(results.get(5).at("/berthWritesPerPod/median").asDouble())
        .as("a mark and an eviction")
        .isGreaterThanOrEqualTo(2);
    assertThat(crowded.at("/racksPerJob/median").asDouble()).isEqualTo(1);
  }

  @Test
  void moreJobsThanFitAreRefused() {
    var result = Cli.run("bench", "--nodes=40", "--jobs=5");

    assertThat(result.exitCode()).isEqualTo(2);
    assertThat(result.err()).contains("--jobs must be from 1 to 4");
  }
}
