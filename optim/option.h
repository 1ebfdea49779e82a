#pragma once

namespace gradus::optim {

/// A field of an optimizer's options. It is written and read as a T, and remembers whether it was given,
/// so that a new parameter group can inherit the fields that were left out.
template <class T>
class Option {
 public:
  constexpr Option(T value) : value_(value) {}
  /// The same value, given or left out as `other` is.
  template <class U>
  constexpr Option(Option<U> other) : value_(static_cast<U>(other)), is_given_(other.is_given()) {}

  constexpr operator T() const { return value_; }
  constexpr Option& operator*=(T factor) { return *this = value_ * factor; }    ///< counts as giving it
  constexpr Option& operator/=(T divisor) { return *this = value_ / divisor; }  ///< counts as giving it

  /// False for a field that was left out, even beside one that was given the same value.
  constexpr bool is_given() const { return is_given_; }

 private:
  template <class U>
  friend constexpr Option<U> by_default(U value);

  T value_;
  bool is_given_ = true;
};

/// A field that was left out, and that reads as `value`.
template <class T>
constexpr Option<T> by_default(T value) {
  Option<T> option = value;
  option.is_given_ = false;
  return option;
}

}  // namespace gradus::optim
