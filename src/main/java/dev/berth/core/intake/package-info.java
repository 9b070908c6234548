/** Takes facts in: pods, their moves, changes of queues, and nodes that drop out. */
@NullMarked
package dev.berth.core.intake;

import org.jspecify.annotations.NullMarked;
