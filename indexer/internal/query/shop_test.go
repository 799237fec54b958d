package query_test

import (
	"testing"

	"rolekit/indexer/internal/query"
	"rolekit/indexer/internal/testindex"
)

type source = query.Source

const shop = `
-- Cargo.toml --
[package]
name = "shop"
-- src/lib.rs --
mod cart;
pub mod tax;
pub use cart::Cart;
-- src/cart.rs --
use crate::tax::Rate;

/// What a customer is about to buy.
#[derive(Default)]
pub struct Cart { prices: Vec<u32> }

impl Cart {
    pub fn subtotal(&self) -> u32 {
        self.prices.iter().sum()
    }
    /// The amount due, with sales tax.
    pub fn grand_total(&self, rate: &dyn Rate) -> u32 {
        rate.apply(self.subtotal())
    }
}

struct Hidden;
impl Hidden { pub fn peek() {} }
-- src/tax.rs --
pub trait Rate { fn apply(&self, net: u32) -> u32; }
pub trait Regional: Rate {}
pub struct Flat;
impl Rate for Flat {
    fn apply(&self, net: u32) -> u32 { round_cents(net * 119 / 100) }
}
fn round_cents(amount: u32) -> u32 {
    let rest = amount % 5;
    if rest > 2 { amount + 5 - rest } else { amount - rest }
}
-- tests/checkout.rs --
use shop::{tax::Flat, Cart};
#[test]
fn empty_cart_is_free() { assert_eq!(Cart::default().subtotal(), 0); check(Cart::default()); }
fn check(cart: Cart) { cart.grand_total(&Flat); }
-- docs/Pricing Notes.md --
The subtotal has no tax.
`

func newShop(t *testing.T) *testindex.Workspace { return testindex.New(t, testindex.Files(shop)) }

func committedShop(t *testing.T) *testindex.Workspace {
	w := newShop(t)
	w.Shell("git init -qb main; git add .; git commit -qm first")
	return w
}

func about(subject string) query.Request { return testindex.About(subject) }
