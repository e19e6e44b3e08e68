//! Joins orders with their customers, and then finds each country's mean order.
//!
//! An order is a line `id,customer,cents`, and a customer is a line `id,name,country`.

use std::process::ExitCode;

use mr::{Arguments, Chain, Datum, Emit, Input, Output, Program, Reduced, Values};

struct Order {
    id: u64,
    customer: u64,
    cents: i64,
}

/// Keys sort by their fields in this order, so a customer arrives before its orders.
#[derive(Clone, Copy, Datum)]
struct JoinKey {
    customer: u64,
    side: Side,
}

#[derive(Clone, Copy, Datum)]
enum Side {
    Customers,
    Orders,
}

#[derive(Clone, Copy, Datum)]
enum Row<'a> {
    Customer { name: &'a str, country: &'a str },
    Order { id: u64, cents: i64 },
}

#[derive(Clone, Copy, Debug, PartialEq, Datum)]
struct Sale<'a> {
    name: &'a str,
    country: &'a str,
    cents: i64,
}

#[derive(Clone, Copy, Default, Datum)]
#[datum(fixed)]
struct Total {
    cents: i64,
    orders: i64,
}

type Rows<'a> = Emit<'a, JoinKey, Row<'static>>;

fn parse_order(line: &[u8]) -> Option<Order> {
    let [id, customer, cents] = mr::fields(line, b',')?;
    Some(Order {
        id: mr::integer(id)?,
        customer: mr::integer(customer)?,
        cents: mr::integer(cents)?,
    })
}

fn parse_customer(line: &[u8]) -> Option<(u64, Row<'_>)> {
    let [id, name, country] = mr::fields(line, b',')?;
    let row = Row::Customer {
        name: str::from_utf8(name).ok()?,
        country: str::from_utf8(country).ok()?,
    };
    Some((mr::integer(id)?, row))
}

fn map_order(_offset: i64, line: &[u8], out: &mut Rows) {
    let Some(order) = parse_order(line) else {
        return out.fail("expected id,customer,cents");
    };
    let key = JoinKey {
        customer: order.customer,
        side: Side::Orders,
    };
    let row = Row::Order {
        id: order.id,
        cents: order.cents,
    };
    out.emit(key, row);
}

fn map_customer(_offset: i64, line: &[u8], out: &mut Rows) {
    let side = Side::Customers;
    match parse_customer(line) {
        Some((customer, row)) => out.emit(JoinKey { customer, side }, row),
        None => out.fail("expected id,name,country"),
    }
}

fn pair_up(
    _: JoinKey,
    rows: &mut Values<JoinKey, Row<'static>>,
    out: &mut Emit<u64, Sale<'static>>,
) {
    // A row borrows from the shuffle only until the next one is read, so the customer is copied.
    let mut customer: Option<(String, String)> = None;
    while let Some(row) = rows.next_value() {
        match (row, &customer) {
            (Row::Customer { name, country }, None) => {
                customer = Some((name.to_owned(), country.to_owned()));
            }
            (Row::Customer { .. }, Some(_)) => return out.fail("two customers have this id"),
            (Row::Order { id, cents }, Some((name, country))) => {
                out.emit(
                    id,
                    Sale {
                        name,
                        country,
                        cents,
                    },
                );
            }
            (Row::Order { .. }, None) => out.count("Orders", "Without a customer", 1),
        }
    }
}

/// Each order's id, with its sale.
fn sales(orders: String, customers: String) -> Reduced<u64, Sale<'static>> {
    Input::lines([orders])
        .map(map_order)
        .and(Input::lines([customers]).map(map_customer))
        .group_by_first_field()
        .reduce(pair_up)
}

fn join(arguments: &mut Arguments) -> mr::Result<Chain> {
    let [orders, customers, output] = arguments.exactly()?;
    Ok(sales(orders, customers).write(Output::text(output)))
}

fn add(a: Total, b: Total) -> Total {
    Total {
        cents: a.cents + b.cents,
        orders: a.orders + b.orders,
    }
}

fn emit_mean<K: Datum>(key: K::Ref<'_>, totals: &mut Values<K, Total>, out: &mut Emit<K, f64>) {
    for total in totals {
        out.emit(key, total.cents as f64 / total.orders as f64);
    }
}

/// An order's customer and its cents.
fn parse_payment(line: &[u8]) -> Option<(u64, i64)> {
    let [_id, customer, cents] = mr::fields(line, b',')?;
    Some((mr::integer(customer)?, mr::integer(cents)?))
}

fn spending(arguments: &mut Arguments) -> mr::Result<Chain> {
    let [orders, output] = arguments.exactly()?;
    Ok(Input::lines([orders])
        .map(
            |_, line, out: &mut Emit<u64, Total>| match parse_payment(line) {
                Some((customer, cents)) => out.emit(customer, Total { cents, orders: 1 }),
                None => out.fail("expected id,customer,cents"),
            },
        )
        .fold(add)
        .reduce(emit_mean::<u64>)
        .write(Output::text(output)))
}

fn means(arguments: &mut Arguments) -> mr::Result<Chain> {
    let [orders, customers, output] = arguments.exactly()?;
    Ok(sales(orders, customers)
        .next_job()
        .map(|_, sale, out: &mut Emit<&'static str, Total>| {
            let cents = sale.cents;
            out.emit(sale.country, Total { cents, orders: 1 });
        })
        .fold(add)
        .reduce(emit_mean::<&'static str>)
        .write(Output::text(output)))
}

fn programs() -> [Program; 3] {
    let usage = "ORDERS CUSTOMERS OUT";
    [
        Program::new("join", usage, "Gives each order its customer", join),
        Program::new("means", usage, "Finds each country's mean order", means),
        Program::new(
            "spending",
            "ORDERS OUT",
            "Finds each customer's mean order",
            spending,
        ),
    ]
}

fn main() -> ExitCode {
    mr::main!(programs())
}

#[cfg(test)]
mod tests {
    use mr::JobTest;

    use super::*;

    fn shop(program: Program, orders: &[&str]) -> JobTest {
        JobTest::new(program, ["orders", "customers", "out"])
            .lines("orders", orders)
            .lines("customers", ["7,Mill,NO", "8,Forge,IT", "9,Yard,NO"])
    }

    #[test]
    fn an_order_meets_its_customer_or_is_counted() -> mr::Result<()> {
        let [join, ..] = programs();
        let output = shop(join, &["1,8,250", "2,5,100"]).run()?;
        let sale = Sale {
            name: "Forge",
            country: "IT",
            cents: 250,
        };
        assert_eq!(output.records::<u64, Sale>(), [(1, sale)]);
        assert_eq!(output.counter("Orders", "Without a customer"), 1);
        Ok(())
    }

    #[test]
    fn the_second_job_takes_the_sales_of_the_first() -> mr::Result<()> {
        let [_, means, _] = programs();
        let test = shop(means, &["1,7,100", "2,8,250", "3,9,200", "4,7,600"]);
        assert_eq!(test.run()?.lines(), ["IT\t250.0", "NO\t300.0"]);
        assert!(!test.check()?.iter().any(|finding| finding.is_fault));
        Ok(())
    }

    #[test]
    fn each_customer_gets_the_mean_of_its_orders() -> mr::Result<()> {
        let [.., spending] = programs();
        let test = JobTest::new(spending, ["orders", "out"]);
        let output = test
            .lines("orders", ["1,8,250", "2,7,100", "3,8,1"])
            .run()?;
        assert_eq!(output.lines(), ["7\t100.0", "8\t125.5"]);
        Ok(())
    }

    #[test]
    fn a_bad_order_fails_the_job() {
        let [join, ..] = programs();
        let error = shop(join, &["1,8,much"]).run().unwrap_err();
        assert!(error.to_string().contains("expected id,customer,cents"));
    }
}
