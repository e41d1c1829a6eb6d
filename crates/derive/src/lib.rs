//! The two derives of sqlx that Tidegate uses. Its own would build sqlx and all that it needs a second time, for the compiler.
//!
//! What they write names `sqlx`, which must be in scope.

use heck::ToSnakeCase;
use proc_macro::TokenStream;
use quote::quote;
use syn::{Data, DeriveInput, Error, Field, ext::IdentExt, parse_macro_input};

/// Reads each field of a struct from the column of its name, unless `#[sqlx(…)]` says `json`, `json(nullable)`, `flatten` or `skip`.
#[proc_macro_derive(FromRow, attributes(sqlx))]
pub fn from_row(input: TokenStream) -> TokenStream {
    let DeriveInput { ident, data, .. } = parse_macro_input!(input);
    let Data::Struct(data) = data else { return refuse(&ident, "a row is a struct") };
    let read = |Field { ident: name, attrs, .. }: &Field| {
        let column = name.as_ref().map(|name| name.unraw().to_string());
        let how = attrs.iter().find(|attribute| attribute.path().is_ident("sqlx"));
        let value = match how.map(|how| how.meta.require_list().map(|list| list.tokens.to_string().replace(' ', ""))) {
            None => quote!(row.try_get(#column)?),
            Some(Ok(how)) if how == "json" => quote!(row.try_get::<sqlx::types::Json<_>, _>(#column)?.0),
            Some(Ok(how)) if how == "json(nullable)" => {
                quote!(row.try_get::<Option<sqlx::types::Json<_>>, _>(#column)?.map(|json| json.0))
            }
            Some(Ok(how)) if how == "flatten" => quote!(sqlx::FromRow::from_row(row)?),
            Some(Ok(how)) if how == "skip" => quote!(Default::default()),
            Some(_) => Error::new_spanned(how, "give `json`, `json(nullable)`, `flatten` or `skip`").to_compile_error(),
        };
        quote!(#name: #value)
    };
    let fields = data.fields.iter().map(read);
    quote! {
        impl<'r> sqlx::FromRow<'r, sqlx::postgres::PgRow> for #ident {
            fn from_row(row: &'r sqlx::postgres::PgRow) -> Result<Self, sqlx::Error> {
                use sqlx::Row as _;
                Ok(Self { #(#fields),* })
            }
        }
    }
    .into()
}

/// Stores an enum as the text of its variant in snake case, and a struct of one field as that field.
#[proc_macro_derive(Column)]
pub fn column(input: TokenStream) -> TokenStream {
    let DeriveInput { ident, data, .. } = parse_macro_input!(input);
    let (stored, encode, decode) = match &data {
        Data::Enum(data) => {
            let variants = Vec::from_iter(data.variants.iter().map(|variant| &variant.ident));
            let names = Vec::from_iter(variants.iter().map(|variant| variant.to_string().to_snake_case()));
            let unknown = format!("{{other:?}} is no {ident}");
            let decode = quote!(match stored { #(#names => Self::#variants,)* other => return Err(format!(#unknown, other = other).into()) });
            (quote!(&str), quote!(&match self { #(Self::#variants => #names),* }), decode)
        }
        Data::Struct(data) if data.fields.len() == 1 => {
            let inner = data.fields.iter().map(|field| &field.ty);
            (quote!(#(#inner)*), quote!(&self.0), quote!(Self(stored)))
        }
        _ => return refuse(&ident, "a column is an enum, or a struct of one field"),
    };
    quote! {
        const _: () = {
            use sqlx::{Decode, Encode, Postgres, Type, encode::IsNull, error::BoxDynError, postgres::*};

            impl Type<Postgres> for #ident {
                fn type_info() -> PgTypeInfo {
                    <#stored as Type<Postgres>>::type_info()
                }
            }

            impl PgHasArrayType for #ident {
                fn array_type_info() -> PgTypeInfo {
                    <#stored as PgHasArrayType>::array_type_info()
                }
            }

            impl Encode<'_, Postgres> for #ident {
                fn encode_by_ref(&self, buffer: &mut PgArgumentBuffer) -> Result<IsNull, BoxDynError> {
                    <#stored as Encode<Postgres>>::encode_by_ref(#encode, buffer)
                }
            }

            impl Decode<'_, Postgres> for #ident {
                fn decode(value: PgValueRef<'_>) -> Result<Self, BoxDynError> {
                    let stored = <#stored as Decode<Postgres>>::decode(value)?;
                    Ok(#decode)
                }
            }
        };
    }
    .into()
}

fn refuse(ident: &syn::Ident, why: &str) -> TokenStream {
    Error::new_spanned(ident, why).to_compile_error().into()
}
