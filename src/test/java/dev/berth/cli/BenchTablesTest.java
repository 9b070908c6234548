package dev.berth.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.bench.Result;
import dev.berth.bench.Spread;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class BenchTablesTest {
  @Test
  void ratiosAreToTheFirstSetUp() {
    StringWriter out = new StringWriter();

    BenchTables.print(
        List.of(result("free", 16, 2), result("slowed", 16, 1)), new PrintWriter(out));

    assertThat(out.toString().replaceAll(" +", " ").lines())
        .containsSubsequence(
            "free 2 2-2 1.00 2ms 2ms 2ms 2.00 1.00",
            "slowed 1 1-1 0.50 1ms 1ms 1ms 1.00 1.00",
            "free 2.0ms 2.00 2.00",
            "slowed 1.0ms 1.00 1.00");
  }

  private static Result result(String contender, int bound, double figure) {
    Spread all = new Spread(figure, figure, figure);
    return new Result(
        "backlog",
        contender,
        1,
        16,
        bound,
        all,
        all,
        all,
        all,
        Map.of("berth", all),
        all,
        all,
        all,
        1);
  }
}
