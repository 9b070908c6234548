/** The points at which a feature meets the cycle. */
@NullMarked
package dev.berth.core.rules;

import org.jspecify.annotations.NullMarked;
