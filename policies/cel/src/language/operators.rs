//! The operators with two operands.

use super::syntax::Operator::{self, *};
use super::{Error, Outcome, Value, fail};

/// As those of [`crate::library`]. The checker has its own rules for comparisons.
pub const SIGNATURES: &str = "+(int,int)int +(uint,uint)uint +(double,double)double +(string,string)string \
    +(bytes,bytes)bytes +(list<T>,list<T>)list<T> +(duration,duration)duration +(timestamp,duration)timestamp \
    +(duration,timestamp)timestamp -(int,int)int -(uint,uint)uint -(double,double)double -(duration,duration)duration \
    -(timestamp,duration)timestamp -(timestamp,timestamp)duration *(int,int)int *(uint,uint)uint *(double,double)double \
    /(int,int)int /(uint,uint)uint /(double,double)double %(int,int)int %(uint,uint)uint";

pub fn apply<'a>(operator: Operator, left: Value<'a>, right: Value<'a>) -> Outcome<'a> {
    use Value::*;
    let order = || match left.compare(&right) {
        None if left.number().and(right.number()).is_some() => fail("NaN has no order"),
        order => order.ok_or(Error::NoOverload),
    };
    Ok(match (operator, left, right) {
        (Equal, ..) => Bool(left == right),
        (NotEqual, ..) => Bool(left != right),
        (Less, ..) => Bool(order()?.is_lt()),
        (LessOrEqual, ..) => Bool(order()?.is_le()),
        (Greater, ..) => Bool(order()?.is_gt()),
        (GreaterOrEqual, ..) => Bool(order()?.is_ge()),
        (In, _, List(items)) => Bool(items.contains(&left)),
        (In, _, Map(map)) => Bool(map.get(&left).is_some()),
        (In, ..) => return Err(Error::NoOverload),
        (_, Int(one), Int(other)) => Int(whole(operator, one.into(), other.into())?),
        (_, Uint(one), Uint(other)) => Uint(whole(operator, one.into(), other.into())?),
        (Add, Double(one), Double(other)) => Double(one + other),
        (Subtract, Double(one), Double(other)) => Double(one - other),
        (Multiply, Double(one), Double(other)) => Double(one * other),
        (Divide, Double(one), Double(other)) => Double(one / other),
        (Add, String(one), String(other)) => String([one, other].concat().leak()),
        (Add, Bytes(one), Bytes(other)) => Bytes([one, other].concat().leak()),
        (Add, List(one), List(other)) => List([one, other].concat().leak()),
        (Add | Subtract, Duration(one), Duration(other)) => Duration(whole(operator, one.into(), other.into())?),
        (Subtract, Timestamp(one), Timestamp(other)) => Duration(whole(operator, one.nanos(), other.nanos())?),
        (Add | Subtract, Timestamp(time), Duration(length)) | (Add, Duration(length), Timestamp(time)) => {
            crate::library::Timestamp::at(whole(operator, time.nanos(), length.into())?)?
        }
        _ => return Err(Error::NoOverload),
    })
}

fn whole<T: TryFrom<i128>>(operator: Operator, one: i128, other: i128) -> Result<T, Error> {
    let result = match operator {
        Divide | Remainder if other == 0 => return fail("division by zero"),
        Add => one.checked_add(other),
        Subtract => one.checked_sub(other),
        Multiply => one.checked_mul(other),
        Divide => one.checked_div(other),
        // The lowest int by -1 overflows, though only the quotient does.
        _ => one.checked_rem(other).filter(|_| T::try_from(one / other).is_ok()),
    };
    result.and_then(|result| result.try_into().ok()).ok_or(Error::Failed("overflow"))
}

pub fn sum<'a>(zero: Value<'a>, items: &[Value<'a>]) -> Outcome<'a> {
    let Some((first, rest)) = items.split_first() else { return Ok(zero) };
    rest.iter().try_fold(*first, |sum, item| apply(Add, sum, *item))
}
