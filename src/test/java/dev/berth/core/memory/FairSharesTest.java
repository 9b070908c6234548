package dev.berth.core.memory;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class FairSharesTest {
  private final FairShares<String> room = new FairShares<>(4, 100);
  private int order;

  private void add(int size, String... items) {
    for (String item : items) {
      room.add(order++, item.substring(0, 1), item, size);
    }
  }

  @Test
  void theNamespaceWithTheMostLosesItsOldest() {
    add(1, "a1", "a2", "b1", "b2", "b3", "b4", "b5");

    assertThat(room.newestFirst()).containsExactly("b5", "b4", "a2", "a1");
  }

  @Test
  void ofEqualsTheOldestGoes() {
    add(1, "a1", "b1", "c1", "d1", "e1");

    assertThat(room.newestFirst()).containsExactly("e1", "d1", "c1", "b1");
  }

  @Test
  void largeItemsPushOutNoSmallOnes() {
    add(1, "a1", "a2");
    add(60, "b1", "b2");

    assertThat(room.newestFirst()).containsExactly("b2", "a2", "a1");
    assertThat(room.bytes()).isEqualTo(62);
  }
}
