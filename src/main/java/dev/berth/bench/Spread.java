package dev.berth.bench;

import java.util.List;
import java.util.function.ToDoubleFunction;

/** One figure over the repeats. */
public record Spread(double median, double least, double most) {
  static <T> Spread of(List<T> repeats, ToDoubleFunction<T> figure) {
    double[] values = repeats.stream().mapToDouble(figure).sorted().toArray();
    return new Spread(
        (values[values.length / 2] + values[(values.length - 1) / 2]) / 2,
        values[0],
        values[values.length - 1]);
  }
}
